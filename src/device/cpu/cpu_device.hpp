#pragma once

#include <memory>

#include "device/device.hpp"

namespace larmor {

// It looks for a compiler only when asked to compile, since most ranks never are.
std::unique_ptr<Device> make_cpu_device(int threads);

}  // namespace larmor
