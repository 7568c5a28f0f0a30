#pragma once

#include <string>

#include "acc/emit/layout.hpp"
#include "acc/ir/kernel.hpp"

namespace larmor::acc {

// A function that updates one tile row by row, with a loop along the row for each phase.
std::string cpu_kernel_text(const Kernel& kernel, const Layout& layout, int vector_bytes);

}  // namespace larmor::acc
