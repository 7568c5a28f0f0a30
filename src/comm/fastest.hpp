#pragma once

#include <functional>
#include <string>

#include "comm/transpose.hpp"

namespace larmor {

struct CollectiveChoice {
    Collective method;
    std::string summary;  // for the log: its name, and the times if any were taken
};

// These are collective, and choose alike on all ranks. A named method is kept. `automatic` gives
// the fastest if `may_time` and there are several ranks, and otherwise MPI's own.
CollectiveChoice choose_reduction(const Communicator& ranks, Collective wanted, bool may_time);
CollectiveChoice choose_transpose(const Communicator& ranks, const TransposeCounts& counts,
                                  Collective wanted, bool may_time);

// The time of a collective `work` on the slowest rank, in the best of its tries. The first may
// have to open connections.
double seconds_together(const Communicator& ranks, const std::function<void()>& work,
                        int tries = 3);

}  // namespace larmor
