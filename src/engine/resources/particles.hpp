#pragma once

#include "acc/ir/evaluate.hpp"
#include "engine/site.hpp"
#include "grid/particle_array.hpp"
#include "particles/migration.hpp"
#include "particles/particle_sums.hpp"

namespace larmor {

// What a program asks room for, of one species.
struct SpeciesNeeds {
    SpeciesNeeds(const acc::Program& program, int species);

    // On a rank with its share of so many particles.
    std::int64_t bytes(std::int64_t total, const Decomposition& decomposition) const;

    SwarmShape shape;
    int deposited = 0;
};

std::vector<ParticleDataset> datasets_of(const acc::Species& species, std::int64_t count);

// One species on one rank.
class Particles {
public:
    Particles(const acc::Program& program, int species, const ParticleSite& site,
              std::shared_ptr<const Function> passes);
    Particles(const Particles&) = delete;
    Particles& operator=(const Particles&) = delete;

    // Takes this rank's share of the identities, with any variables in `stored` and the others
    // zero.
    void fill(std::int64_t total, const std::vector<ParticleArray>& stored);

    // The variables of the first `count` particles, and after them the values that the last kernel
    // left under these names. Collective.
    std::vector<ParticleArray> arrays(std::int64_t count,
                                      const std::vector<ParticleDataset>& values) const;

    Swarm swarm;
    Migration migration;
    ParticleSums sums;

private:
    const acc::Species& species_;
};

}  // namespace larmor
