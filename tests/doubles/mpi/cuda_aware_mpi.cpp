// For LD_PRELOAD: makes any MPI take the doubles' device memory in point-to-point calls.
// As in a real CUDA-aware MPI, a buffer is read or written when the message travels, whatever
// the streams are doing. A persistent request keeps its buffer, so MPI_Start needs no wrapper.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdlib>
#include <string>

namespace {

// Host memory stays as it is, and so does everything if the double is not in use.
void* reachable(const void* buffer) {
    const char* folder = std::getenv("LARMOR_CUDA_LIBRARIES");
    const std::string path = std::string(folder != nullptr ? folder : "") + "/libcuda.so.1";
    void* const driver = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return const_cast<void*>(buffer);
    const auto alias = reinterpret_cast<void* (*)(const void*)>(dlsym(driver, "larmor_mpi_alias"));
    dlclose(driver);
    return alias(buffer);
}

}  // namespace

#define LARMOR_WRAP(name, Buffer)                                                                \
    __attribute__((visibility("default"))) int name(Buffer buffer, int count, MPI_Datatype type, \
                                                    int peer, int tag, MPI_Comm ranks,           \
                                                    MPI_Request* request) {                      \
        const auto next = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, "P" #name));      \
        return next(reachable(buffer), count, type, peer, tag, ranks, request);                  \
    }

extern "C" {

LARMOR_WRAP(MPI_Isend, const void*)
LARMOR_WRAP(MPI_Irecv, void*)
LARMOR_WRAP(MPI_Send_init, const void*)
LARMOR_WRAP(MPI_Recv_init, void*)

__attribute__((visibility("default"))) int MPIX_Query_cuda_support() { return 1; }
}
