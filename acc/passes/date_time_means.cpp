#include "acc/passes/date_time_means.hpp"

#include <algorithm>

#include "acc/ir/rewrite.hpp"

namespace larmor::acc {

void date_time_means(Equations& equations) {
    if (std::ranges::none_of(equations.fields,
                             [](const Field& field) { return field.rate || field.kick; }))
        return;
    Graph& graph = equations.graph;
    const auto at_end = [&](NodeId id) -> std::optional<NodeId> {
        if (graph[id].op != Op::scalar || graph[id].id != time_scalar) return std::nullopt;
        return graph.apply(Op::add, id, graph.scalar(time_step_scalar));
    };
    for (Field& field : equations.fields) {
        if (field.is_time_mean)
            field.next =
                rewrite(graph, {&field.next.value(), 1}, graph, {.replace = at_end}).front();
    }
}

}  // namespace larmor::acc
