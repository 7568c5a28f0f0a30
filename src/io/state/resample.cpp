#include "io/state/resample.hpp"

#include <algorithm>

#include "io/state/pieces.hpp"

namespace larmor {
namespace {

// The centre of a new cell lies `fraction` of the way from old cell `below` to the next.
struct OldPosition {
    std::int64_t below;
    double fraction;
};

// (cell + 1/2) from / to - 1/2, in integers, so that it is exact on any grid.
OldPosition old_position(std::int64_t cell, std::int64_t from, std::int64_t to) {
    const std::int64_t one_further = (2 * cell + 1) * from + to;
    return {one_further / (2 * to) - 1,
            static_cast<double>(one_further % (2 * to)) / static_cast<double>(2 * to)};
}

}  // namespace

std::int64_t Resampler::points(int axis) const {
    if (from_[axis] == to_[axis] || from_[axis] == 1) return 1;
    return periodic_.at(axis) ? order_ : std::min<std::int64_t>(order_, from_[axis]);
}

std::int64_t Resampler::first_point(int axis, std::int64_t cell) const {
    if (points(axis) == 1) return from_[axis] == 1 ? 0 : cell;
    const std::int64_t centred = old_position(cell, from_[axis], to_[axis]).below + 1 - order_ / 2;
    return periodic_.at(axis) ? centred
                              : std::clamp<std::int64_t>(centred, 0, from_[axis] - points(axis));
}

std::vector<double> Resampler::weights(int axis, std::int64_t cell) const {
    const auto [below, fraction] = old_position(cell, from_[axis], to_[axis]);
    const double at = static_cast<double>(below - first_point(axis, cell)) + fraction;
    std::vector<double> result(points(axis), 1);
    for (int point = 0; point < points(axis); ++point) {
        for (int other = 0; other < points(axis); ++other) {
            if (other != point) result[point] *= (at - other) / (point - other);
        }
    }
    return result;
}

Box Resampler::window_of(const Box& tile) const {
    Box window;
    for (int axis = 0; axis < 3; ++axis) {
        window.begin[axis] = first_point(axis, tile.begin[axis]);
        window.end[axis] = first_point(axis, tile.end[axis] - 1) + points(axis);
    }
    return window;
}

std::vector<Box> Resampler::tiles_of(const Box& box) const {
    if (from_ == to_ || box.empty()) return pieces_of(box);
    const Int3 reach = max_each(box.extent(), window_of(box).extent());
    if (static_cast<double>(reach.x * reach.y) * static_cast<double>(reach.z) <= piece_cells)
        return {box};

    // Rows are cut last, since files are read fastest along them.
    Int3 priority = reach * Int3{1, 4, 4};
    int widest = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (box.extent()[axis] == 1) priority[axis] = 0;
        if (priority[axis] > priority[widest]) widest = axis;
    }
    Box lower = box;
    Box upper = box;
    lower.end[widest] = upper.begin[widest] = box.begin[widest] + box.extent()[widest] / 2;
    std::vector<Box> tiles = tiles_of(lower);
    for (const Box& tile : tiles_of(upper)) tiles.push_back(tile);
    return tiles;
}

void Resampler::apply(const Box& tile, std::vector<double>& values) const {
    const Box window = window_of(tile);
    Int3 extent = window.extent();
    for (int axis = 0; axis < 3; ++axis) {
        if (from_[axis] == to_[axis]) continue;
        // The array is [outer][cells along the axis][inner].
        const std::int64_t inner = axis == 0 ? 1 : axis == 1 ? extent.x : extent.x * extent.y;
        const std::int64_t old_cells = extent[axis];
        const std::int64_t outer = extent.product() / (inner * old_cells);
        extent[axis] = tile.extent()[axis];
        std::vector<double> result(extent.product());
        for (std::int64_t cell = 0; cell < extent[axis]; ++cell) {
            std::int64_t point = first_point(axis, tile.begin[axis] + cell) - window.begin[axis];
            for (const double weight : weights(axis, tile.begin[axis] + cell)) {
                for (std::int64_t line = 0; line < outer; ++line) {
                    const double* in = &values[(line * old_cells + point) * inner];
                    double* out = &result[(line * extent[axis] + cell) * inner];
                    for (std::int64_t i = 0; i < inner; ++i) out[i] += weight * in[i];
                }
                ++point;
            }
        }
        values = std::move(result);
    }
}

}  // namespace larmor
