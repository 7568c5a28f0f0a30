#pragma once

#include <stdexcept>
#include <string>

namespace larmor::acc {

// The error for a kernel that didn't compile. One fault can fill megabytes, so the log is cut.
inline std::runtime_error compile_failure(const std::string& compiler, const std::string& log) {
    constexpr std::size_t shown_bytes = 4000;
    return std::runtime_error(compiler + " failed to compile a kernel:\n" +
                              log.substr(0, shown_bytes) +
                              (log.size() > shown_bytes ? "\n[cut short]" : ""));
}

}  // namespace larmor::acc
