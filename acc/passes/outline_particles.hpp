#pragma once

#include "acc/ir/program.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Adds the particles to the outlined step, and writes their own lists. They take the fields'
// substeps and read the same state. `substeps` is what write_particle_scheme gave.
void outline_particles(Program& program, const Workload& workload,
                       const std::vector<std::vector<ParticleStore>>& substeps);

}  // namespace larmor::acc
