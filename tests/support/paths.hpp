#pragma once

#include <cstdlib>
#include <filesystem>

namespace larmor {

/// The environment overrides the build's own folders, so that a bundle's tests run anywhere.
inline std::filesystem::path folder_from(const char* variable, const char* fallback) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : fallback;
}

/// The repository's root, which holds config/ and dsl_samples/.
inline std::filesystem::path source_dir() {
    return folder_from("LARMOR_SOURCE_DIR", LARMOR_BUILT_FROM);
}

/// The folder of the programs.
inline std::filesystem::path bin_dir() {
    return folder_from("LARMOR_BIN_DIR", LARMOR_BUILT_IN "/bin");
}

/// The folder of the test doubles of libcuda and libnvrtc.
inline std::filesystem::path doubles_dir() {
    return folder_from("LARMOR_DOUBLES_DIR", LARMOR_BUILT_IN "/doubles");
}

}  // namespace larmor
