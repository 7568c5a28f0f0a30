#include "device/nvtx.hpp"

#ifdef LARMOR_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace larmor {

#ifdef LARMOR_HAS_NVTX
NvtxRange::NvtxRange(const char* name) { nvtxRangePushA(name); }
NvtxRange::~NvtxRange() { nvtxRangePop(); }
#else
NvtxRange::NvtxRange(const char* /*name*/) {}
NvtxRange::~NvtxRange() = default;
#endif

}  // namespace larmor
