#pragma once

#include <functional>
#include <vector>

#include "grid/field_store.hpp"

namespace larmor {

// A rank's cells as doubles, whatever the store's precision, a plane at a time and x fastest.

std::vector<double> read_box(FieldStore& store, int field, const Box& box);
std::vector<double> read_plane(FieldStore& store, int field, std::int64_t z);
void for_each_value(FieldStore& store, int field, const std::function<void(Int3, double)>& visit);
void fill_values(FieldStore& store, int field, const std::function<double(Int3)>& value_at);

// Between stores of the same cells, by the names that both have.
void copy_values(FieldStore& from, FieldStore& to);

}  // namespace larmor
