#pragma once

#include <mpi.h>

#include "comm/communicator.hpp"

namespace larmor {

// Owns a communicator.
struct Communicator::Handle {
    explicit Handle(MPI_Comm owned) : comm(owned) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    MPI_Comm comm;
};

// For libraries that take a communicator. Valid while `ranks` or a copy of it lives.
inline MPI_Comm native(const Communicator& ranks) { return ranks.handle().comm; }

// The same ranks, with messages that can't be confused with those on `comm`. Collective.
Communicator duplicate(MPI_Comm comm);

// After that, no handle may be freed.
bool mpi_has_finalized();

// Throws std::runtime_error, with MPI's own words, unless `status` is MPI_SUCCESS.
void check_mpi(int status, const char* call);

}  // namespace larmor
