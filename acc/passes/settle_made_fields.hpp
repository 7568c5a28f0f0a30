#pragma once

#include "acc/ir/equations.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Gives the aux fields of solves and deposits their ghost cells, and stops the reading of those
// that needn't be stored: a plain copy of a field, and a projection that no stencil reads.
void settle_made_fields(Equations& equations, Workload& workload);

}  // namespace larmor::acc
