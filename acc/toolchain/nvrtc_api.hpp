#pragma once

#include <cstddef>

// The part of nvrtc.h that we use, so that a build without the CUDA Toolkit still runs on GPUs.
// A test holds it against the real header.
namespace larmor::acc::nvrtc {

using Result = int;
using Program = struct OpaqueProgram*;

constexpr Result success = 0;

// X(function, parameters). Each returns a Result.
#define LARMOR_NVRTC_FUNCTIONS(X)                                                        \
    X(nvrtcVersion, (int*, int*))                                                        \
    X(nvrtcGetNumSupportedArchs, (int*))                                                 \
    X(nvrtcGetSupportedArchs, (int*))                                                    \
    X(nvrtcCreateProgram,                                                                \
      (Program*, const char*, const char*, int, const char* const*, const char* const*)) \
    X(nvrtcDestroyProgram, (Program*))                                                   \
    X(nvrtcCompileProgram, (Program, int, const char* const*))                           \
    X(nvrtcGetProgramLogSize, (Program, std::size_t*))                                   \
    X(nvrtcGetProgramLog, (Program, char*))                                              \
    X(nvrtcGetCUBINSize, (Program, std::size_t*))                                        \
    X(nvrtcGetCUBIN, (Program, char*))

struct Api {
    // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define LARMOR_DECLARE(function, parameters) Result(*function) parameters = nullptr;
    LARMOR_NVRTC_FUNCTIONS(LARMOR_DECLARE)
#undef LARMOR_DECLARE
    // NOLINTNEXTLINE(readability-identifier-naming)
    const char* (*nvrtcGetErrorString)(Result) = nullptr;
};

}  // namespace larmor::acc::nvrtc
