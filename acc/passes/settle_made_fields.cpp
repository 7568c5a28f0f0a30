#include "acc/passes/settle_made_fields.hpp"

#include <algorithm>

#include "acc/ir/made_ghosts.hpp"
#include "acc/ir/roots.hpp"

namespace larmor::acc {
namespace {

// A solve reads across a wall only the component that is normal to it.
bool copies_the_state(Equations& equations, const Field& field) {
    if (!field.making || field.is_global() || field.making->is_for_stencils) return false;
    const Node copied = equations.graph[field.definition.value()];
    if (copied.op != Op::load || copied.offset != Int3{} || equations.fields[copied.id].is_aux())
        return false;
    const Making::Ghosts ghosts = field.making->beyond_walls;
    return ghosts == Making::Ghosts::extrapolated ||
           wall_that_differs(equations, copied.id, ghosts) == nullptr;
}

// Each call reaches the definitions too, so a projection's own parts are replaced in turn.
void read_definition_instead(Equations& equations, Workload& workload, FieldId id,
                             bool in_neighbours_too) {
    Graph& graph = equations.graph;
    const NodeId definition = equations.fields[id].definition.value();
    replace_everywhere(equations, workload, [&](NodeId candidate) -> std::optional<NodeId> {
        const Node node = graph[candidate];
        if (!node.depends_on(on_fields | on_reductions | on_particles)) return candidate;
        if (node.op != Op::load || node.id != id) return std::nullopt;
        if (node.offset != Int3{} && !in_neighbours_too) return candidate;
        return graph.shift(definition, node.offset);
    });
}

}  // namespace

void settle_made_fields(Equations& equations, Workload& workload) {
    for (FieldId id = 0; id < std::ssize(equations.fields); ++id) {
        const Field& field = equations.fields[id];
        if (!field.making) continue;
        for (Wall& wall : equations.walls) {
            for (int layer = 1; GhostValues & values : wall.layers)
                values[id] =
                    ghost_value(equations, id, field.making->beyond_walls, wall.side, layer++);
        }
        const bool is_copy = copies_the_state(equations, field);
        if (is_copy || field.making->is_for_stencils)
            read_definition_instead(equations, workload, id, is_copy);
    }
}

}  // namespace larmor::acc
