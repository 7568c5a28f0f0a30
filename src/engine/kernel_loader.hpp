#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "device/device.hpp"
#include "device/kernel_cache.hpp"

namespace larmor {

struct KernelSource {
    std::string name, text;
};

struct CompileSummary {
    int kernels = 0;
    int cached = 0;
    double seconds = 0;
};

// Turns sources into functions. Of the ranks whose devices run the same binaries one compiles, or
// finds them in the cache, and the rest get the bytes.
class KernelLoader {
public:
    KernelLoader(const Communicator& ranks, Device& device, const KernelCache& cache);

    // Collective. A failure on any rank is thrown on all.
    std::vector<std::unique_ptr<Function>> load(std::span<const KernelSource> sources);

    const CompileSummary& summary() const { return summary_; }

private:
    std::vector<std::string> binaries_for(std::span<const KernelSource> sources);

    Communicator ranks_, alike_;
    Device& device_;
    const KernelCache& cache_;
    CompileSummary summary_;
};

}  // namespace larmor
