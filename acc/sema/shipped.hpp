#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace larmor::acc {

// The text of a shipped model or library file, by its name without ".ac".
std::optional<std::string_view> shipped_text(std::string_view name);

std::vector<std::string> shipped_models();
std::vector<std::string> shipped_libraries();

}  // namespace larmor::acc
