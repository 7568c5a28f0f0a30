#pragma once

#include <optional>

#include "acc/ir/graph.hpp"

namespace larmor::acc {

// A simpler form of an operation that is about to be made, if there is one.
//
// Constants are worked out in double precision. Beyond exact identities it assumes that values are
// finite (0 * v and v - v are 0), merges constant factors, multiplies by the reciprocal of a
// constant divisor, and multiplies out small whole powers. It never reorders a sum.
std::optional<NodeId> fold(Graph& graph, const Node& node);

}  // namespace larmor::acc
