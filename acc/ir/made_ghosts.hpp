#pragma once

#include "acc/ir/equations.hpp"

namespace larmor::acc {

// The value of a field in one layer of ghost cells, as Wall::layers has it.
NodeId ghost_value(Equations& equations, FieldId field, Making::Ghosts kind, Side side, int layer);

// The first wall whose conditions give a field of the state other ghost cells than these, or null.
const Wall* wall_that_differs(Equations& equations, FieldId field, Making::Ghosts kind);

}  // namespace larmor::acc
