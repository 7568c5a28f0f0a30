#pragma once

#include "comm/communicator.hpp"

namespace larmor {

// Who shares the work of an analysis. No result depends on it.
struct Team {
    Communicator ranks;
    int threads = 1;  // of this rank
};

}  // namespace larmor
