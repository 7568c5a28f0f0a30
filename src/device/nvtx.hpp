#pragma once

namespace larmor {

// A named span of this thread's time in Nsight Systems. It costs a few nanoseconds without a
// profiler, and does nothing in a build that didn't find the CUDA Toolkit.
class NvtxRange {
public:
    explicit NvtxRange(const char* name);
    NvtxRange(const NvtxRange&) = delete;
    NvtxRange& operator=(const NvtxRange&) = delete;
    ~NvtxRange();  // NOLINT(performance-trivially-destructible): only without the toolkit
};

}  // namespace larmor
