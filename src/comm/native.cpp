#include "comm/native.hpp"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

namespace larmor {

bool mpi_has_finalized() {
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized != 0;
}

Communicator::Handle::~Handle() {
    if (!mpi_has_finalized()) MPI_Comm_free(&comm);
}

Communicator duplicate(MPI_Comm comm) {
    MPI_Comm copy = MPI_COMM_NULL;
    check_mpi(MPI_Comm_dup(comm, &copy), "MPI_Comm_dup");
    // Communicators split from this one inherit the handler.
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    return Communicator(std::make_shared<Communicator::Handle>(copy));
}

void check_mpi(int status, const char* call) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(status, text.data(), &length);
    throw std::runtime_error(fmt::format("{} failed: {}", call, text.data()));
}

}  // namespace larmor
