#include "acc/ir/solve.hpp"

namespace larmor::acc {

std::optional<int> walled_axis(const Geometry& grid) {
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid.periodic.at(axis)) return axis;
    }
    return std::nullopt;
}

std::vector<double> first_difference_weights(int order) {
    const int reach = order / 2;
    std::vector<double> weights;
    double above = -1, below = 1;  // whole numbers, so that a weight is rounded once
    for (int m = 1; m <= reach; ++m) {
        above *= m - 1 - reach;
        below *= reach + m;
        weights.push_back(above / (m * below));
    }
    return weights;
}

}  // namespace larmor::acc
