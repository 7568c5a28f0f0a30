#pragma once

#include <filesystem>
#include <optional>

#include "acc/toolchain/shared_library.hpp"

namespace larmor::acc {

// libnvrtc, found as Nvrtc's constructor describes.
SharedLibrary open_nvrtc(const std::optional<std::filesystem::path>& folder, int newest_major);

}  // namespace larmor::acc
