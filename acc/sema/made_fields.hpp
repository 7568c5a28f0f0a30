#pragma once

#include "acc/ir/equations.hpp"
#include "acc/syntax/source.hpp"

namespace larmor::acc {

// The load of an aux field that a built-in function needs. Equal ones are one field.
NodeId made_field(Equations& equations, NodeId definition, const std::optional<Making>& making,
                  Location at);

}  // namespace larmor::acc
