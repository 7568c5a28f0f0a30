#pragma once

#include <string>
#include <vector>

namespace larmor::acc {

// The C++ compiler that builds CPU kernels, for this machine's CPU and with no contraction.
class HostCompiler {
public:
    // Takes LARMOR_CXX, else CXX, else c++, g++ or clang++ from PATH, else the compiler that built
    // Larmor. Throws std::runtime_error if there is none. LARMOR_CXXFLAGS adds flags.
    HostCompiler();

    // The path and the first line of --version.
    const std::string& description() const { return description_; }

    // All but the source that decides what `compile` gives.
    std::string identity() const;

    // The bytes of a shared object, which may use libc and libm but not the C++ library.
    // Safe to call from several threads.
    std::string compile(const std::string& source,
                        const std::vector<std::string>& more_flags = {}) const;

private:
    std::vector<std::string> command_;  // the program and its flags
    std::string description_;
};

}  // namespace larmor::acc
