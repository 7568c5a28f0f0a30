#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>

namespace larmor {

// `kind` is "memory", "GPU memory" or "pinned host memory".
inline std::runtime_error out_of_memory(std::string_view kind, std::int64_t asked_bytes,
                                        std::int64_t free_bytes) {
    constexpr double mebibyte = 1 << 20;
    return std::runtime_error(fmt::format(
        "out of {}: {:.1f} MiB more are needed and {:.1f} MiB are free. Use a smaller grid, single "
        "precision or more devices",
        kind, static_cast<double>(asked_bytes) / mebibyte,
        static_cast<double>(free_bytes) / mebibyte));
}

}  // namespace larmor
