#include "run/setup/values.hpp"

#include <algorithm>
#include <span>

namespace larmor {
namespace {

Box plane_at(const FieldStore& store, std::int64_t z) {
    Box plane = store.owned();
    plane.begin.z = z;
    plane.end.z = z + 1;
    return plane;
}

Int3 cell_in(const Box& plane, std::int64_t index) {
    return plane.begin + Int3{index % plane.extent().x, index / plane.extent().x, 0};
}

template <class Real>
std::vector<double> read_as(FieldStore& store, int field, const Box& box) {
    std::vector<Real> values(box.cells());
    store.read(field, box, std::as_writable_bytes(std::span(values)));
    return {values.begin(), values.end()};
}

template <class Real>
void fill_as(FieldStore& store, int field, const Box& plane,
             const std::function<double(Int3)>& value_at) {
    std::vector<Real> values(plane.cells());
    for (std::int64_t i = 0; i < plane.cells(); ++i) {
        values[i] = static_cast<Real>(value_at(cell_in(plane, i)));
    }
    store.write(field, plane, std::as_bytes(std::span(values)));
}

bool holds_floats(const FieldStore& store) {
    return store.geometry().precision == Precision::float32;
}

}  // namespace

std::vector<double> read_box(FieldStore& store, int field, const Box& box) {
    const auto read = holds_floats(store) ? read_as<float> : read_as<double>;
    return read(store, field, box);
}

std::vector<double> read_plane(FieldStore& store, int field, std::int64_t z) {
    return read_box(store, field, plane_at(store, z));
}

void for_each_value(FieldStore& store, int field, const std::function<void(Int3, double)>& visit) {
    for (std::int64_t z = store.owned().begin.z; z < store.owned().end.z; ++z) {
        const Box plane = plane_at(store, z);
        const std::vector<double> values = read_plane(store, field, z);
        for (std::int64_t i = 0; i < plane.cells(); ++i) visit(cell_in(plane, i), values[i]);
    }
}

void fill_values(FieldStore& store, int field, const std::function<double(Int3)>& value_at) {
    const auto fill = holds_floats(store) ? fill_as<float> : fill_as<double>;
    for (std::int64_t z = store.owned().begin.z; z < store.owned().end.z; ++z) {
        fill(store, field, plane_at(store, z), value_at);
    }
}

void copy_values(FieldStore& from, FieldStore& to) {
    Box plane = from.owned();
    std::vector<std::byte> bytes(plane.extent().x * plane.extent().y *
                                 bytes_of(from.geometry().precision));
    const std::vector<std::string> names = from.names(), targets = to.names();
    for (int field = 0; field < std::ssize(names); ++field) {
        const auto target =
            static_cast<int>(std::ranges::find(targets, names[field]) - targets.begin());
        if (target == std::ssize(targets)) continue;
        for (plane.begin.z = from.owned().begin.z; plane.begin.z < from.owned().end.z;
             ++plane.begin.z) {
            plane.end.z = plane.begin.z + 1;
            from.read(field, plane, bytes);
            to.write(target, plane, bytes);
        }
    }
}

}  // namespace larmor
