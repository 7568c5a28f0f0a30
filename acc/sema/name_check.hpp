#pragma once

#include "acc/sema/builtins.hpp"
#include "acc/sema/scope.hpp"

namespace larmor::acc {

// Finds what is wrong whatever the parameters are: unknown names, wrong numbers of arguments and
// recursion. Unused functions and untaken branches are checked too.
void check_names(const Module& module);
void check_names(const Expression& expression, const Module& module);

void check_arity(const Expression& call, Arity arity);

}  // namespace larmor::acc
