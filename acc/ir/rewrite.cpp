#include "acc/ir/rewrite.hpp"

#include <unordered_map>
#include <unordered_set>

namespace larmor::acc {

std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots,
                              const std::function<bool(NodeId)>& is_opaque) {
    struct Visit {
        NodeId node;
        int next_operand, operand_count;
    };
    std::vector<NodeId> order;
    std::unordered_set<NodeId> seen;
    std::vector<Visit> path;  // explicit, since a long sum is a deep chain
    const auto enter = [&](NodeId node) {
        if (!seen.insert(node).second) return;
        const bool opaque = is_opaque && is_opaque(node);
        path.push_back({node, 0, opaque ? 0 : operation(graph[node].op).arity});
    };
    for (const NodeId root : roots) {
        enter(root);
        while (!path.empty()) {
            Visit& visit = path.back();
            if (visit.next_operand < visit.operand_count) {
                enter(graph[visit.node].in[visit.next_operand++]);
            } else {
                order.push_back(visit.node);
                path.pop_back();
            }
        }
    }
    return order;
}

NodeId without_sign(const Graph& graph, NodeId node) {
    while (graph[node].op == Op::neg) node = graph[node].in[0];
    return node;
}

NodeId remake(Graph& graph, const Node& node) {
    if (is_leaf(node.op)) return graph.intern(node);
    if (node.op == Op::table) return graph.table(graph.table_of(node), node.in[0]);
    if (node.op == Op::partial_mean) {
        const Int3 offset = node.offset;
        return graph.shift(graph.mean(node.in[0], node.id), offset);
    }
    return graph.apply(node.op, node.in[0], node.in[1], node.in[2]);
}

std::vector<NodeId> rewrite(const Graph& from, std::span<const NodeId> roots, Graph& to,
                            const Rewrite& rule) {
    std::unordered_map<NodeId, NodeId> copies;
    const auto is_replaced = [&](NodeId node) {
        const auto replacement = rule.replace ? rule.replace(node) : std::nullopt;
        if (replacement) copies.emplace(node, *replacement);
        return replacement.has_value();
    };
    for (const NodeId id : reachable(from, roots, is_replaced)) {
        if (copies.contains(id)) continue;
        Node node = from[id];
        if (node.op == Op::table) node.id = to.number_of(from.table_of(node));
        for (int i = 0; i < operation(node.op).arity; ++i) node.in[i] = copies.at(node.in[i]);
        copies.emplace(id, rule.make(to, node));
    }
    std::vector<NodeId> results;
    results.reserve(roots.size());
    for (const NodeId root : roots) results.push_back(copies.at(root));
    return results;
}

}  // namespace larmor::acc
