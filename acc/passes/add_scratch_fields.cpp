#include "acc/passes/add_scratch_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "acc/ir/program.hpp"
#include "acc/ir/rewrite.hpp"
#include "acc/ir/roots.hpp"

namespace larmor::acc {

std::optional<FieldId> plain_operand(const Graph& graph, NodeId mean) {
    const Node& operand = graph[graph[mean].in[0]];
    if (operand.op != Op::load || operand.offset != Int3{}) return std::nullopt;
    return operand.id;
}

void add_scratch_fields(Equations& equations, Workload& workload) {
    const Graph& graph = equations.graph;
    std::set<NodeId> stored;
    for (const NodeId id : reachable(graph, values_of(all_roots(equations, workload)))) {
        if (graph[id].op == Op::partial_mean && !plain_operand(graph, id))
            stored.insert(graph.unshifted(id));
    }
    for (std::size_t i = 1; i <= std::min(stored.size(), MeanGroup::capacity); ++i) {
        // No field of a model can start with a digit.
        equations.fields.push_back({.name = fmt::format("{}_averaged", i), .is_scratch = true});
    }
}

}  // namespace larmor::acc
