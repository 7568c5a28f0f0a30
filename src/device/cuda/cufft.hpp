#pragma once

#include "device/device.hpp"
#include "device/line_fft.hpp"

namespace larmor {

// Loads cuFFT from where NVRTC is looked for. Throws std::runtime_error if none works. The plans
// pass their lines through the GPU a few megabytes at a time. The device, a GPU, outlives them.
FftPlanner cufft_planner(Device& device);

}  // namespace larmor
