#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "acc/ir/graph.hpp"

namespace larmor::acc {

// The nodes that `roots` need, depth first, each after its operands.
// The operands of a node for which `is_opaque` holds are left out.
std::vector<NodeId> reachable(const Graph& graph, std::span<const NodeId> roots,
                              const std::function<bool(NodeId)>& is_opaque = {});

// A sign costs nothing, since whatever uses it absorbs it. This is the value beneath.
NodeId without_sign(const Graph& graph, NodeId node);

// Makes `node`, whose operands are in `graph` already, and simplifies it.
NodeId remake(Graph& graph, const Node& node);

struct Rewrite {
    // What stands for a node and everything below it, if anything does.
    std::function<std::optional<NodeId>(NodeId)> replace;
    // Makes any other node from its rewritten operands.
    std::function<NodeId(Graph&, const Node&)> make = remake;
};

// Copies `roots` into `to`, which may be `from`, and returns the copies. Whatever they don't need
// stays behind, so every pass that goes through here also removes dead code.
std::vector<NodeId> rewrite(const Graph& from, std::span<const NodeId> roots, Graph& to,
                            const Rewrite& rule);

}  // namespace larmor::acc
