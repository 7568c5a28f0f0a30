#pragma once

#include "acc/sema/builtin_call.hpp"

namespace larmor::acc {

// at(value, point): the polynomial through the nearest cells, as a sum over the grid.
Value builtin_at(const BuiltinCall& call);

}  // namespace larmor::acc
