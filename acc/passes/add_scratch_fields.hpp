#pragma once

#include <optional>

#include "acc/ir/equations.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Adds the arrays in which the operands of partial means are stored. All means share them.
void add_scratch_fields(Equations& equations, Workload& workload);

// The field that a partial mean is of, if its operand is no more than that.
std::optional<FieldId> plain_operand(const Graph& graph, NodeId mean);

}  // namespace larmor::acc
