#pragma once

#include <vector>

#include "acc/ir/equations.hpp"

namespace larmor::acc {

// What a run asks of one species of particles.
struct ParticleWork {
    std::vector<ParticleStore> initial;  // the position is set before the others
    std::vector<NamedNode> recorded;     // along trajectories
};

// All that a run will ask of a model. It is stated beforehand because the halo must be wide enough
// for every kernel. Its nodes are in the graph of the model's Equations.
struct Workload {
    std::vector<Assignment> initial;

    bool adaptive = false;  // whether Equations::time_step is wanted

    // Groups of values of the whole grid, such as the columns of the series.
    std::vector<std::vector<NodeId>> measurements;

    // Groups of values in each cell, such as the expressions in a snapshot.
    std::vector<std::vector<NamedNode>> samples;

    std::vector<ParticleWork> particles;  // by species, or none at all
};

}  // namespace larmor::acc
