#pragma once

#include "device/cuda/driver_api.hpp"
#include "doubles/driver/machine.hpp"
#include "doubles/setting.hpp"

namespace larmor::cuda {

// Declaring them from the product's list makes a definition with other parameters an error.
#define LARMOR_DECLARE(function, suffix, parameters) \
    LARMOR_EXPORT Result function##suffix parameters;
LARMOR_DRIVER_FUNCTIONS(LARMOR_DECLARE)
#undef LARMOR_DECLARE

using doubles::Code;
using doubles::context_call;
using doubles::driver_call;
using doubles::Machine;
using doubles::require;

}  // namespace larmor::cuda
