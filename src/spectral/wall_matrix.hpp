#pragma once

#include <vector>

#include "acc/ir/solve.hpp"

namespace larmor {

// The equations along the axis that has walls, as prelude::WallSolve takes them. Their band is the
// grid's order.
struct WallMatrix {
    WallMatrix(const Geometry& grid, acc::SolveKind kind);

    std::vector<double> matrix, level_matrix, shares, heights;
};

}  // namespace larmor
