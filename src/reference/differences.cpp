#include "reference/differences.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace larmor::reference {
namespace {

constexpr int largest_radius = 4;

// The cells at distance 1, 2, ... in one direction, indexed by distance.
using Ray = std::array<const State*, largest_radius + 1>;

Ray ray(const Planes& fields, Int3 cell, Int3 direction, std::int64_t length) {
    Ray cells{};
    for (int m = 1; m <= length; ++m) {
        cell = cell + direction;
        cells[m] = &fields[cell];
    }
    return cells;
}

Int3 unit(int axis) {
    Int3 step;
    step[axis] = 1;
    return step;
}

Real factorial(int n) {
    Real product = 1;
    for (int i = 2; i <= n; ++i) product *= i;
    return product;
}

}  // namespace

Differences::Differences(const Geometry& grid) {
    const int r = grid.order / 2;
    if (grid.order % 2 != 0 || r < 1 || r > largest_radius) {
        throw std::logic_error(fmt::format("the reference solver has no order {}", grid.order));
    }
    a_.resize(r + 1);
    b_.resize(r + 1);
    for (int m = 1; m <= r; ++m) {
        const Real sign = m % 2 == 1 ? 1 : -1;
        a_[m] = sign * factorial(r) * factorial(r) / (m * factorial(r - m) * factorial(r + m));
        b_[m] = 2 * a_[m] / m;
    }
    for (int i = 0; i < 3; ++i) {
        reach_[i] = grid.cells[i] == 1 ? 0 : r;
        spacing_[i] = grid.size[i] / static_cast<Real>(grid.cells[i]);
    }
}

Derivatives Differences::at(const Planes& fields, Int3 cell) const {
    Derivatives out{.value = fields[cell]};
    for (int i = 0; i < 3; ++i) {
        along_axis(fields, cell, i, out);
        for (int j = 0; j < i; ++j) across_axes(fields, cell, i, j, out);
    }
    return out;
}

void Differences::along_axis(const Planes& fields, Int3 cell, int i, Derivatives& out) const {
    const Ray ahead = ray(fields, cell, unit(i), reach_[i]);
    const Ray behind = ray(fields, cell, -unit(i), reach_[i]);
    for (std::size_t f = 0; f < out.value.size(); ++f) {
        Real first = 0;
        Real second = 0;
        for (int m = 1; m <= reach_[i]; ++m) {
            first += a_[m] * ((*ahead[m])[f] - (*behind[m])[f]);
            second += b_[m] * ((*ahead[m])[f] - 2 * out.value[f] + (*behind[m])[f]);
        }
        out.first[i][f] = first / spacing_[i];
        out.second[i][i][f] = second / (spacing_[i] * spacing_[i]);
    }
}

void Differences::across_axes(const Planes& fields, Int3 cell, int i, int j,
                              Derivatives& out) const {
    const std::int64_t length = std::min(reach_[i], reach_[j]);
    const Ray up_up = ray(fields, cell, unit(i) + unit(j), length);
    const Ray down_down = ray(fields, cell, -unit(i) - unit(j), length);
    const Ray up_down = ray(fields, cell, unit(i) - unit(j), length);
    const Ray down_up = ray(fields, cell, unit(j) - unit(i), length);
    for (const int f : {ux + i, ux + j, ax + i, ax + j}) {
        Real sum = 0;
        for (int m = 1; m <= length; ++m) {
            sum +=
                b_[m] * ((*up_up[m])[f] + (*down_down[m])[f] - (*up_down[m])[f] - (*down_up[m])[f]);
        }
        out.second[i][j][f] = out.second[j][i][f] = sum / (4 * spacing_[i] * spacing_[j]);
    }
}

}  // namespace larmor::reference
