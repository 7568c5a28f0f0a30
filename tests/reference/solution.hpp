#pragma once

#include <cmath>
#include <vector>

#include "reference/solver.hpp"

namespace larmor::reference {

// A whole grid, x fastest.
struct Solution {
    Geometry grid;
    std::vector<State> cells = std::vector<State>(grid.cells.product());

    // Sets each cell to state_at(x, y, z) at its centre.
    template <class StateAt>
    static Solution sample(const Geometry& grid, StateAt state_at) {
        Solution solution{grid};
        const Int3 n = grid.cells;
        for (std::int64_t i = 0; i < n.product(); ++i) {
            solution.cells[i] = state_at(grid.centre(0, i % n.x), grid.centre(1, i / n.x % n.y),
                                         grid.centre(2, i / (n.x * n.y)));
        }
        return solution;
    }

    std::int64_t index(Int3 cell) const {
        return cell.x + grid.cells.x * (cell.y + grid.cells.y * cell.z);
    }

    void step_into(Solution& next, const Parameters& parameters, double dt, const Box& box) const {
        step(
            parameters, grid, dt, box,
            [&](Field field, Int3 cell) { return cells.at(index(cell))[field]; },
            [&](Int3 cell, const State& state) { next.cells.at(index(cell)) = state; });
    }

    Solution advanced(const Parameters& parameters, double dt, int steps = 1) const {
        Solution now = *this;
        for (int i = 0; i < steps; ++i)
            Solution(now).step_into(now, parameters, dt, {{}, grid.cells});
        return now;
    }
};

// NaN if either has one.
inline double largest_difference(const Solution& a, const Solution& b) {
    Real largest = 0;
    for (std::size_t i = 0; i < a.cells.size(); ++i) {
        for (std::size_t f = 0; f < field_names.size(); ++f) {
            const Real difference = std::abs(a.cells[i][f] - b.cells[i][f]);
            if (difference > largest || std::isnan(difference)) largest = difference;
        }
    }
    return static_cast<double>(largest);
}

}  // namespace larmor::reference
