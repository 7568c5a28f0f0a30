#pragma once

#include <cstdint>
#include <string>

#include "acc/emit/target.hpp"

namespace larmor::acc {

// What one multiprocessor of an architecture holds, for when there is no GPU to ask.
struct Multiprocessor {
    std::int64_t warps, blocks, shared_bytes;
    std::int64_t reserved_bytes;  // of shared memory, by the driver for each block

    // The warps that run at once, when a thread has so many registers and a block these.
    std::int64_t resident_warps(std::int64_t registers, std::int64_t block_threads,
                                std::int64_t block_shared_bytes) const;
};

// For "sm_90" and the like. Throws InputError, with the names that it knows, for any other.
Multiprocessor multiprocessor_of(const std::string& architecture);
Target cuda_target(const std::string& architecture);

}  // namespace larmor::acc
