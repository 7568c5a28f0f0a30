#include "acc/ir/made_ghosts.hpp"

#include <algorithm>

#include "base/lagrange.hpp"

namespace larmor::acc {

NodeId ghost_value(Equations& equations, FieldId field, Making::Ghosts kind, Side side, int layer) {
    Graph& graph = equations.graph;
    const auto inner = [&](int cells_in) {
        return graph.shift(graph.load(field), side.outwards(-layer - cells_in));
    };
    if (kind == Making::Ghosts::symmetric) return inner(layer - 1);
    if (kind == Making::Ghosts::antisymmetric) return graph.apply(Op::neg, inner(layer - 1));

    const Geometry& grid = equations.geometry;
    const auto points = std::min<std::size_t>(std::max(grid.order, 3), grid.cells[side.axis]);
    const std::vector<double> weights = lagrange_weights(points, -layer);
    // Differences from the nearest cell keep a large constant from costing digits.
    NodeId rise = graph.constant(0);
    for (int point = 1; point < std::ssize(weights); ++point) {
        const NodeId change = graph.apply(Op::sub, inner(point), inner(0));
        const NodeId term = graph.apply(Op::mul, graph.constant(weights[point]), change);
        rise = graph.apply(Op::add, rise, term);
    }
    return graph.apply(Op::add, inner(0), rise);
}

const Wall* wall_that_differs(Equations& equations, FieldId field, Making::Ghosts kind) {
    for (const Wall& wall : equations.walls) {
        for (int layer = 1; layer <= equations.geometry.order / 2; ++layer) {
            if (wall.layers[layer - 1].at(field) !=
                ghost_value(equations, field, kind, wall.side, layer))
                return &wall;
        }
    }
    return nullptr;
}

}  // namespace larmor::acc
