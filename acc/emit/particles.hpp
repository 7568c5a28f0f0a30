#pragma once

#include <string>

#include "acc/emit/layout.hpp"
#include "acc/emit/target.hpp"
#include "acc/ir/equations.hpp"

namespace larmor::acc {

// Defines `on_particles`, which takes a prelude::ParticleLaunch, a pointer to each of the kernel's
// sampled fields, and a double for each of its arguments. Throws InputError if those are too many.
std::string particle_kernel_source(const Equations& equations, const ParticleKernel& kernel,
                                   Backend backend, const Layout& layout);

// Defines `particle_pass`, which takes a prelude::ParticlePass.
std::string particle_pass_source(const Equations& equations, int species, Backend backend,
                                 const Layout& layout);

// For so many workers: a CPU's blocks, or a GPU's threads.
LaunchShape particle_shape(Backend backend, std::int64_t workers);

}  // namespace larmor::acc
