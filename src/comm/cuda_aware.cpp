#include "comm/cuda_aware.hpp"

#include <dlfcn.h>

namespace larmor {

// An extension, looked up by name so that one binary serves libraries with and without it.
std::optional<bool> mpi_supports_cuda() {
    void* query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    if (query == nullptr) return std::nullopt;
    return reinterpret_cast<int (*)()>(query)() != 0;
}

BufferChoice choose_buffers(BufferMode mode, bool on_gpu, std::optional<bool> supported) {
    if (!on_gpu) return {true, "Halos are in host memory, and go straight to MPI."};

    const bool aware = supported.value_or(false);
    const bool direct = mode == BufferMode::automatic ? aware : mode == BufferMode::direct;
    std::string reason = direct ? "Halos go to MPI straight from GPU memory"
                                : "Halos are staged through pinned host memory";
    if (mode == BufferMode::automatic) {
        reason += ", because ";
    } else {
        reason += direct == aware ? ", as asked; " : ", as asked, although ";
    }
    reason += !supported ? "MPI doesn't say whether it is CUDA-aware."
              : aware    ? "MPI says that it is CUDA-aware."
                         : "MPI says that it is not CUDA-aware.";
    return {direct, reason};
}

}  // namespace larmor
