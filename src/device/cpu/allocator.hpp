#pragma once

#include <cstdint>

#include "device/device.hpp"

namespace larmor {

// Large buffers are mapped untouched, on huge pages where the kernel has them. Each starts at
// another offset into its first page: a stencil reads the same cell of many fields, and at equal
// offsets they would all compete for one cache set.
class CpuAllocator {
public:
    Buffer allocate(std::int64_t bytes);

private:
    std::int64_t next_skew_ = 0;
};

}  // namespace larmor
