#pragma once

#include <string>

#include "acc/ir/kernel.hpp"

namespace larmor::acc {

// The kernel's graph as text, a node a line.
std::string to_text(const Kernel& kernel);

}  // namespace larmor::acc
