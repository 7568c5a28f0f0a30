#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/geometry.hpp"

namespace larmor::acc {

// What the distributed FFT makes of a field, in place.
enum class SolveKind : std::uint8_t {
    // The inverse of the Laplacian: with vacuum beyond any walls, with zero on them, and with no
    // gradient across them.
    laplace,
    laplace_dirichlet,
    laplace_neumann,
    // The inverse of the differences' own div(grad(f)), with f mirrored at walls.
    div_grad,
    // The first difference along x, with the sheared faces joined exactly.
    sheared_difference,
};

// A grid that can be solved on has at most one.
std::optional<int> walled_axis(const Geometry& grid);

// Of the points 1, 2, ... cells away, as first_weight in acc/lib/differences.ac.
std::vector<double> first_difference_weights(int order);

}  // namespace larmor::acc
