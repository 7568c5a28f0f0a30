#include "acc/emit/emit.hpp"

#include <fmt/core.h>

#include "acc/emit/cpu/emitter.hpp"
#include "acc/emit/cuda/emitter.hpp"

namespace larmor::acc {

std::string Schedule::name() const { return fmt::format("{}x{}x{}", tile.x, tile.y, tile.z); }

std::unique_ptr<Emitter> make_emitter(const Target& target, const Layout& layout) {
    return target.backend == Backend::cpu ? make_cpu_emitter(target, layout)
                                          : make_cuda_emitter(target, layout);
}

}  // namespace larmor::acc
