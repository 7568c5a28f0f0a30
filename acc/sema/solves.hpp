#pragma once

#include "acc/sema/builtin_call.hpp"

namespace larmor::acc {

// The built-in functions that need the distributed FFT. They refuse a grid that it can't solve on.
Value builtin_inverse_laplace(const BuiltinCall& call, SolveKind kind);
Value builtin_solenoidal(const BuiltinCall& call);
Value builtin_gradient_potential(const BuiltinCall& call);

// For each vector field with the rule `fix v = solenoidal(v)`, before the advection by the shear
// is added. Under shear that rule alone would be of first order in time, since what is solenoidal
// changes as the box slides. So the rates are projected as well.
void project_sheared_rates(Environment& environment);

// Throws InputError if a wall lets such a field through, since its divergence wouldn't vanish
// there.
void check_projected_walls(Environment& environment);

}  // namespace larmor::acc
