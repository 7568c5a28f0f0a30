#pragma once

#include <string>
#include <utility>
#include <vector>

namespace larmor {

// Such as a run's parameters, each with its value or its expression.
using NamedTexts = std::vector<std::pair<std::string, std::string>>;

}  // namespace larmor
