#pragma once

#include <memory>

#include "acc/toolchain/nvrtc.hpp"
#include "device/cuda/driver.hpp"
#include "device/device.hpp"

namespace larmor {

// An NVRTC whose CUBINs this driver can run, if possible no newer than `newest_major`. Throws
// std::runtime_error if there is none.
acc::Nvrtc nvrtc_for(const cuda::Driver& driver, int newest_major = 13);

std::unique_ptr<Device> make_cuda_device(std::shared_ptr<const cuda::Driver> driver, int gpu_index);

}  // namespace larmor
