#pragma once

#include <string>

#include "acc/emit/layout.hpp"
#include "acc/ir/kernel.hpp"

namespace larmor::acc {

// One thread a cell, finishing a field's stencil before the next to keep few values live.
std::string cuda_kernel_text(const Kernel& kernel, const Layout& layout, std::int64_t threads);

}  // namespace larmor::acc
