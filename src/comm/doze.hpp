#pragma once

#include <chrono>
#include <thread>

#include "comm/communicator.hpp"

namespace larmor {

// A barrier for long waits. MPI's own spins, on cores that the awaited rank could be using.
inline void doze_until_all_arrive(const Communicator& ranks) {
    PendingReduction arrivals = ranks.start_allreduce({0}, Reduce::max);
    while (!arrivals.test()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace larmor
