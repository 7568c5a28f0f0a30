#pragma once

#include <string>

#include "acc/emit/emit.hpp"

namespace larmor::acc {

// On every schedule a thread finishes one field's stencil before the next, to keep few values live.
std::string cuda_kernel_text(const Kernel& kernel, const Layout& layout, const Schedule& schedule);

}  // namespace larmor::acc
