#pragma once

#include <map>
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
    bool may_fail = false;  // then it gives a null function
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
    std::vector<std::shared_ptr<const Function>> load(std::span<const KernelSource> sources);

    bool ranks_are_alike() const { return alike_.size() == ranks_.size(); }
    const CompileSummary& summary() const { return summary_; }

private:
    void load_new(std::span<const KernelSource> sources);
    std::vector<std::string> binaries_for(std::span<const KernelSource> sources);

    Communicator ranks_, alike_;
    Device& device_;
    const KernelCache& cache_;
    CompileSummary summary_;
    std::map<std::string, std::shared_ptr<const Function>> loaded_;  // by source
};

}  // namespace larmor
