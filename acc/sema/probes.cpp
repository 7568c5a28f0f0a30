#include "acc/sema/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "acc/ir/term.hpp"
#include "acc/sema/particles.hpp"
#include "base/lagrange.hpp"

namespace larmor::acc {
namespace {

// By cell. Next to a wall, a pole or a sheared face the cells all lie on one side.
std::vector<double> probe_weights(const Geometry& grid, int axis, double position, Location at) {
    const std::int64_t cells = grid.cells[axis];
    const double origin = grid.origin.at(axis), size = grid.size.at(axis);
    const bool wraps = grid.periodic.at(axis) && !(axis == 0 && grid.slides());
    if (wraps) position -= size * std::floor((position - origin) / size);
    if (std::abs(position - origin - size / 2) > size * (0.5 + 1e-9)) {
        throw SourceError(at,
                          fmt::format("{} = {:g} is outside the box, which goes from {:g} to {:g}",
                                      axis_name(axis), position, origin, origin + size));
    }

    std::int64_t above = 0;
    while (above < cells && grid.centre(axis, above) <= position) ++above;
    const std::int64_t points = wraps ? grid.order : std::min<std::int64_t>(grid.order, cells);
    const std::int64_t first =
        wraps ? above - points / 2
              : std::clamp<std::int64_t>(above - points / 2, 0, cells - points);
    const auto own_cell = [&](std::int64_t cell) { return (cell + points * cells) % cells; };
    std::vector<double> centres, weights(cells);
    for (std::int64_t cell = first; cell < first + points; ++cell) {
        const std::int64_t turns = (cell - own_cell(cell)) / cells;
        centres.push_back(grid.centre(axis, own_cell(cell)) + size * static_cast<double>(turns));
    }
    for (std::int64_t cell = first; const double weight : lagrange_weights(centres, position))
        weights[own_cell(cell++)] += weight;
    return weights;
}

}  // namespace

Value builtin_at(const BuiltinCall& call) {
    call.environment.need_geometry(call.name());
    const Equations& equations = call.environment.equations;
    Graph& graph = call.graph;
    expect_numeric(call.arguments[0], call.name().text, call.at(0));
    refuse_particles(graph, call.arguments[0], "what is probed", call.at(0));
    expect_type(call.arguments[1], Type::vector, "the point", call.at(1));

    Term weight{&graph, graph.constant(1)};
    for (int axis = 0; axis < 3; ++axis) {
        const double position =
            expect_constant(graph, call.arguments[1].component(axis), "the point", call.at(1));
        if (graph.cells()[axis] == 1) continue;
        const auto weights = std::make_shared<AxisTable>(
            probe_weights(equations.geometry, axis, position, call.at(1)));
        weight = weight * Term{&graph, graph.table(weights, graph.index(axis))};
    }
    return call.arguments[0].map([&](NodeId value) {
        if (!graph[value].depends_on(on_cell)) return value;
        if (graph[value].op == Op::load && equations.fields[graph[value].id].shape.face_axis)
            throw SourceError(call.at(0),
                              "this field lies on faces; probe its value at the cells' centres");
        // What isn't finite elsewhere doesn't count.
        const Term zero = weight.number(0);
        const NodeId sum = weight.with(Op::equal, zero)
                               .choose(zero, weight * Term{&graph, value})
                               .of(Op::reduce_sum)
                               .id;
        call.environment.reductions[sum] = call.expression.at;
        return sum;
    });
}

}  // namespace larmor::acc
