#pragma once

#include "acc/ir/equations.hpp"

namespace larmor::acc {

// A `next` rule sees the fields after the substeps, but the time before them. This gives what a
// time mean averages the time that its fields have.
void date_time_means(Equations& equations);

}  // namespace larmor::acc
