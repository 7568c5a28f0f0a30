#pragma once

#include "acc/ir/workload.hpp"
#include "case/case.hpp"
#include "grid/particle_array.hpp"

namespace larmor {

// How a run starts and records its particles.
struct ParticlePlan {
    std::vector<std::int64_t> counts;     // by species
    std::vector<ParticleDataset> stored;  // what the checkpoint or initial.file gives

    // By species: how many trajectories there are, and what they hold beside the variables.
    std::vector<std::int64_t> followed;
    std::vector<std::vector<ParticleDataset>> recorded;

    std::vector<std::string> notes, warnings;  // for the log

    std::int64_t state_bytes = 0, trajectory_bytes = 0;  // in one file
};

// Also fills in Workload::particles. `resumed` is what a checkpoint holds, if the run starts from
// one. Throws InputError.
ParticlePlan plan_particles(const Case& settings, acc::Model& model, acc::Workload& workload,
                            const std::optional<std::vector<ParticleDataset>>& resumed);

}  // namespace larmor
