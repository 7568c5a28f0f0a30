#pragma once

#include <cstdint>

#include "comm/communicator.hpp"
#include "comm/cuda_aware.hpp"
#include "grid/decomposition.hpp"
#include "run/setup/hardware.hpp"
#include "run/setup/log.hpp"
#include "run/setup/problem.hpp"

namespace larmor {

DecompositionOptions decomposition_options(const Case& settings);

// What the analyses and a draining snapshot take on a rank. Without a GPU all is on the host.
MemoryUse output_bytes(const Problem& problem, const Decomposition& decomposition,
                       AnalysisDevice device);

// A problem laid out on the ranks and their devices, before anything is compiled or allocated.
struct Placement {
    // Collective, and the arguments outlive it. A split that is impossible, or a grid too large for
    // memory, is an InputError on every rank.
    Placement(const Problem& problem, const Hardware& hardware, const Communicator& ranks);

    // The plan of the run and its warnings. Collective.
    void describe(Log& log) const;

    // The work of making the initial seeds on the busiest rank: see SeedField::terms.
    double seed_terms() const;

    const Problem& problem;
    const Hardware& hardware;
    Communicator ranks;
    Decomposition decomposition;
    BufferChoice buffers;
    MemoryUse outputs;
    std::int64_t bytes_per_rank;  // on its device, with what the outputs take there
};

// For Team::choose_transpose. The placement and the log outlive it.
decltype(Team::choose_transpose) transpose_chooser(const Placement& placement, Log& log);

}  // namespace larmor
