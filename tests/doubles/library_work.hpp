#pragma once

#include <functional>
#include <span>
#include <vector>

#include "device/cuda/driver_api.hpp"

namespace larmor::doubles {

// What the double of a library, such as cuFFT, queues on a stream of the driver's double.
struct LibraryWork {
    std::vector<std::span<const std::byte>> touched;  // each must lie in a device buffer
    std::function<void()> run;
};

// The type of the driver double's `larmor_queue_library_work`.
using QueueLibraryWork = cuda::Result(cuda::StreamHandle, const LibraryWork*);

}  // namespace larmor::doubles
