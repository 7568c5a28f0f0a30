#pragma once

#include <stdexcept>
#include <string>

namespace larmor::doubles {

// The values of CUresult.
enum class Code {
    invalid_value = 1,
    out_of_memory = 2,
    no_device = 100,
    invalid_device = 101,
    invalid_image = 200,
    invalid_context = 201,
    no_binary_for_gpu = 209,
    not_found = 500,
    not_ready = 600,
    launch_out_of_resources = 701,
    launch_failed = 719,
    unknown = 999,
};

// Becomes a call's result. cuGetErrorString gives the reason, which is more than CUDA would.
class Failure : public std::runtime_error {
public:
    Failure(Code code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
    Code code() const { return code_; }

private:
    Code code_;
};

inline void require(bool condition, Code code, const char* reason) {
    if (!condition) throw Failure(code, reason);
}

}  // namespace larmor::doubles
