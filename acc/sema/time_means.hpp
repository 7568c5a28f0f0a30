#pragma once

#include "acc/sema/builtin_call.hpp"

namespace larmor::acc {

// time_mean(value) or time_mean(value, from). The running mean is part of the state, so it is in
// checkpoints.
Value builtin_time_mean(const BuiltinCall& call);

}  // namespace larmor::acc
