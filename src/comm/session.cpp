#include "comm/session.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <exception>
#include <vector>

#include "comm/launcher.hpp"
#include "comm/native.hpp"

namespace larmor {
namespace {

// Sets a variable that the user hasn't, for as long as this lives.
class EnvironmentDefault {
public:
    EnvironmentDefault(const char* name, const char* value)
        : name_(std::getenv(name) == nullptr ? name : nullptr) {
        if (name_ != nullptr) setenv(name_, value, 0);
    }
    EnvironmentDefault(const EnvironmentDefault&) = delete;
    EnvironmentDefault& operator=(const EnvironmentDefault&) = delete;
    ~EnvironmentDefault() {
        if (name_ != nullptr) unsetenv(name_);
    }

private:
    const char* name_;
};

// UCX learns of GPU buffers through hooks in libcudart, which Larmor doesn't use, and its cache
// takes any buffer that it hasn't heard of for the host's.
void turn_off_ucx_memory_cache() {
    if (std::getenv("UCX_MEMTYPE_CACHE") != nullptr) return;
    // A UCX that is linked to MPI, and not loaded by it, has read its variables already. It would
    // report a new one as unused, on standard output.
    if (void* const set = dlsym(RTLD_DEFAULT, "ucs_global_opts_set_value")) {
        reinterpret_cast<signed char (*)(const char*, const char*)>(set)("MEMTYPE_CACHE", "n");
    } else {
        setenv("UCX_MEMTYPE_CACHE", "n", 0);
    }
}

void start_mpi() {
    // Open MPI's shared file pointers, which HDF5 doesn't use, take a semaphore named after the
    // file or leave lock files beside it. A killed job would leave both to the next.
    setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
    turn_off_ucx_memory_cache();
    int provided = 0;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided), "MPI_Init_thread");
}

// A lone rank needs neither Open MPI's helper daemon nor a search for networks. The settings are
// withdrawn afterwards, so that a launcher started from this process doesn't inherit them.
void start_mpi_alone() {
    const EnvironmentDefault no_daemon("OMPI_MCA_ess_singleton_isolated", "1");
    // Lone ranks share one such folder, which the first to end removes under the others.
    const EnvironmentDefault no_folder("OMPI_MCA_orte_create_session_dirs", "0");
    const EnvironmentDefault plain_messages("OMPI_MCA_pml", "ob1");
    const EnvironmentDefault no_network("OMPI_MCA_btl", "self");
    start_mpi();
}

}  // namespace

MpiSession::MpiSession() {
    int initialized = 0;
    MPI_Initialized(&initialized);
    if (initialized != 0) return;
    if (started_by_launcher()) {
        start_mpi();
    } else {
        start_mpi_alone();
    }
    owns_mpi_ = true;
}

MpiSession::~MpiSession() {
    if (owns_mpi_ && std::uncaught_exceptions() == 0 && !mpi_has_finalized()) MPI_Finalize();
}

std::string mpi_library_version() {
    std::vector<char> buffer(MPI_MAX_LIBRARY_VERSION_STRING + 1);
    int length = 0;
    check_mpi(MPI_Get_library_version(buffer.data(), &length), "MPI_Get_library_version");
    std::string text = buffer.data();
    text.resize(std::min(text.size(), text.find_first_of(",\n")));
    std::ranges::replace(text, '\t', ' ');
    return text;
}

}  // namespace larmor
