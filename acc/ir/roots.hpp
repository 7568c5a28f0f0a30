#pragma once

#include <functional>
#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Every value that a list of tasks may come to compute, for a pass to read or rewrite.
std::vector<NodeId*> all_roots(Equations& equations, Workload& workload);

// Puts what `replace` gives in the place of nodes, throughout those values.
void replace_everywhere(Equations& equations, Workload& workload,
                        const std::function<std::optional<NodeId>(NodeId)>& replace);

}  // namespace larmor::acc
