#pragma once

#include "acc/emit/emit.hpp"

namespace larmor::acc {

std::unique_ptr<Emitter> make_cuda_emitter(const Target& target, const Layout& layout);

}  // namespace larmor::acc
