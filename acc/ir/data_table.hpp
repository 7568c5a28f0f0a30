#pragma once

#include <vector>

#include "acc/ir/table.hpp"

namespace larmor::acc {

// Two columns of a user's file: see acc/prelude/table_rows.hpp.
struct DataTable final : Table {
    // The knots rise, and there are at least two.
    static std::shared_ptr<const DataTable> make(std::vector<double> knots,
                                                 std::vector<double> values);

    double at(double place) const override;
    std::uint64_t digest() const override;

    std::vector<double> knots, values;
    SharedTable derivative;  // null in a table that is one
};

}  // namespace larmor::acc
