#pragma once

#include "reference/differences.hpp"

namespace larmor::reference {

// ∂/∂t of each field at one cell, by the equations of non-ideal MHD.
State rates(const Parameters& p, const Derivatives& d);

}  // namespace larmor::reference
