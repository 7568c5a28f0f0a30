#pragma once

#include <array>
#include <vector>

#include "acc/base/geometry.hpp"

namespace larmor {

using Vector3 = std::array<double, 3>;

double length(const Vector3& vector);

// The wave vectors of the box with bounds[0] <= |k| <= bounds[1], apart from zero, that the grid
// resolves. Throws InputError if there are none, naming the nearest, or absurdly many.
std::vector<Vector3> shell_vectors(const Geometry& grid, std::array<double, 2> bounds);

}  // namespace larmor
