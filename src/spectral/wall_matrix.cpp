#include "spectral/wall_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "acc/ir/volume.hpp"
#include "base/lagrange.hpp"

namespace larmor {
namespace {

// Weights by unknown. The low wall is -1, and the high wall is one after the last cell.
using Combination = std::map<std::int64_t, double>;

void add_multiple(Combination& sum, double factor, const Combination& more) {
    for (const auto& [unknown, weight] : more) sum[unknown] += factor * weight;
}

class WalledAxis {
public:
    explicit WalledAxis(const Geometry& grid)
        : grid_(grid),
          axis_(acc::walled_axis(grid).value()),
          cells_(grid.cells[axis_]),
          weights_(acc::first_difference_weights(grid.order)),
          nodes_(grid.order + 1) {
        std::iota(nodes_.begin(), nodes_.end(), -0.5);
        nodes_[0] = 0;
    }

    // By the mapping's derivatives, as second_difference in acc/lib/differences.ac.
    Combination second_difference(std::int64_t cell) const {
        const double bend = derivative_of_width(static_cast<double>(cell)) / width(cell),
                     square = width(cell) * width(cell);
        Combination sum;
        for (std::int64_t m = 1; const double first : weights_) {
            const double second = 2 * first / static_cast<double>(m);
            add_multiple(sum, (second - bend * first) / square, continued(cell + m));
            add_multiple(sum, (second + bend * first) / square, continued(cell - m));
            sum[cell] -= 2 * second / square;
            ++m;
        }
        return sum;
    }

    // The gradient is antisymmetric at a wall, as the normal component is.
    Combination div_grad(std::int64_t cell) const {
        return first_difference(cell, [&](std::int64_t other) {
            Combination gradient;
            add_multiple(gradient, mirrored(other) == other ? 1 : -1,
                         first_difference(mirrored(other), [&](std::int64_t far) {
                             return Combination{{mirrored(far), 1}};
                         }));
            return gradient;
        });
    }

    // That of the polynomial through the wall's value and the nearest cells, by the coordinate.
    Combination outward_slope(bool is_high) const {
        Combination slope;
        double by_place = 0;
        for (std::size_t j = 1; j < nodes_.size(); ++j) {
            std::vector<double> others(nodes_.begin() + 1, nodes_.end());
            const double weight = lagrange_weights(others, 0)[j - 1] / nodes_[j];
            const std::int64_t cell = from_wall(is_high, j);
            slope[cell] -= weight;
            slope[from_wall(is_high, 0)] += weight;
            const double wall = grid_.origin.at(axis_) + (is_high ? grid_.size.at(axis_) : 0);
            by_place += weight * std::abs(grid_.centre(axis_, cell) - wall);
        }
        for (auto& [unknown, weight] : slope) weight /= by_place;
        return slope;
    }

private:
    double width(std::int64_t cell) const { return grid_.width(axis_, cell); }

    std::int64_t mirrored(std::int64_t cell) const {
        return cell < 0 ? -1 - cell : cell >= cells_ ? 2 * cells_ - 1 - cell : cell;
    }

    std::int64_t from_wall(bool is_high, std::size_t node) const {
        const auto inwards = static_cast<std::int64_t>(node);
        return is_high ? cells_ - inwards : inwards - 1;
    }

    // A cell, or a ghost cell on that polynomial.
    Combination continued(std::int64_t cell) const {
        if (mirrored(cell) == cell) return {{cell, 1}};
        const bool is_high = cell > 0;
        const double place = -0.5 - static_cast<double>(is_high ? cell - cells_ : -1 - cell);
        Combination ghost;
        for (std::size_t j = 0; const double weight : lagrange_weights(nodes_, place))
            ghost[from_wall(is_high, j++)] = weight;
        return ghost;
    }

    template <class Values>
    Combination first_difference(std::int64_t cell, const Values& value_in) const {
        Combination sum;
        for (std::int64_t m = 1; const double weight : weights_) {
            add_multiple(sum, weight / width(cell), value_in(cell + m));
            add_multiple(sum, -weight / width(cell), value_in(cell - m));
            ++m;
        }
        return sum;
    }

    // From the polynomial through the widths of the nearest cells.
    double derivative_of_width(double place) const {
        if (!grid_.stretched.at(axis_)) return 0;
        const std::int64_t points = std::min<std::int64_t>(grid_.order + 3, cells_),
                           own = std::llround(place);
        const std::int64_t first = std::clamp<std::int64_t>(own - points / 2, 0, cells_ - points);
        std::vector<double> others;
        for (std::int64_t cell = first; cell < first + points; ++cell) {
            if (cell != own) others.push_back(static_cast<double>(cell));
        }
        double slope = 0;
        for (std::size_t j = 0; const double weight : lagrange_weights(others, place)) {
            const double other = others[j++];
            slope += weight * (width(std::llround(other)) - width(own)) / (other - place);
        }
        return slope;
    }

    const Geometry& grid_;
    int axis_;
    std::int64_t cells_;
    std::vector<double> weights_;
    std::vector<double> nodes_;  // the wall and the nearest centres, in cells from it
};

}  // namespace

WallMatrix::WallMatrix(const Geometry& grid, acc::SolveKind kind) {
    const WalledAxis along(grid);
    const int axis = acc::walled_axis(grid).value();
    const std::int64_t cells = grid.cells[axis], band = grid.order, row_size = 2 * band + 1;
    const auto set_row = [&](std::vector<double>& entries, std::int64_t row,
                             const Combination& equation) {
        const std::span own = std::span(entries).subspan((row + 1) * row_size, row_size);
        std::ranges::fill(own, 0);
        for (const auto& [unknown, weight] : equation) own[band + unknown - row] = weight;
    };

    const bool projects = kind == acc::SolveKind::div_grad;
    matrix.resize((cells + 2) * row_size);
    for (std::int64_t cell = 0; cell < cells; ++cell)
        set_row(matrix, cell, projects ? along.div_grad(cell) : along.second_difference(cell));
    for (const std::int64_t wall : {std::int64_t{-1}, cells}) set_row(matrix, wall, {{wall, 1}});
    level_matrix = matrix;
    // With a source of zero mean, this makes the last cell zero and changes nothing else.
    if (projects) level_matrix[cells * row_size + band] *= 2;
    if (kind == acc::SolveKind::laplace || kind == acc::SolveKind::laplace_neumann) {
        set_row(matrix, -1, along.outward_slope(false));
        set_row(matrix, cells, along.outward_slope(true));
    }

    shares = acc::volume_weights(grid, axis);
    if (projects && grid.stretched.at(axis)) shares = grid.stretched.at(axis)->widths;
    shares.resize(cells, 1);
    const double whole = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (std::int64_t cell = 0; cell < cells; ++cell) {
        shares[cell] /= whole;
        heights.push_back(grid.centre(axis, cell) - grid.origin.at(axis) - grid.size.at(axis) / 2);
    }
}

}  // namespace larmor
