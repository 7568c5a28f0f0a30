#pragma once

#include "io/checkpoint.hpp"
#include "run/setup/log.hpp"
#include "run/setup/problem.hpp"

namespace larmor {

// Whether a stored state can start a problem. Both are collective, read no field, throw the same
// InputError on every rank, and log what is dropped or differs.

void check_initial_file(const Problem& problem, const Communicator& ranks, Log& log);

void check_resume(const Problem& problem, const Checkpoint& checkpoint, const Communicator& ranks,
                  Log& log);

// This rank's share of the particles that initial.file gives. Collective.
std::vector<ParticleArray> initial_particles(const Problem& problem, const Communicator& ranks);

// load_checkpoint with the case's hints, and its time in the log.
std::vector<ParticleArray> load_resumed(const Problem& problem, const Checkpoint& checkpoint,
                                        FieldStore& state, const Communicator& ranks, Log& log);

// Call on one rank, once the resume is certain. If the problem has no place for some of the
// checkpoint's fields or digits, later checkpoints won't replace it.
void keep_if_richer(const Checkpoint& checkpoint, const Problem& problem, Log& log);

}  // namespace larmor
