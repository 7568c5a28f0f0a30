#pragma once

#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/ir/workload.hpp"

namespace larmor::acc {

// Writes the time scheme for each species: what one substep stores, whichever it is. A variable
// whose rate falls with its own value, as a velocity's does under drag, decays exponentially within
// the step, so that its time scale may be far shorter than dt. Replaces the leaves that ask for a
// rate, and throws InputError if a rate needs one.
std::vector<std::vector<ParticleStore>> write_particle_scheme(Equations& equations,
                                                              Workload& workload);

}  // namespace larmor::acc
