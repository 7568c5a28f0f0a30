// What every function of the library does round its work.
#pragma once

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <string>

#include "capi/float_environment.hpp"
#include "capi/larmor.h"
#include "comm/together.hpp"
#include "run/embedded/embedded_run.hpp"

struct LarmorSimulation : larmor::EmbeddedRun {
    using EmbeddedRun::EmbeddedRun;
};

namespace larmor {

// What a call has set up. It outlives the work, so that a failure can be judged by it.
struct Call {
    DefaultFloatEnvironment floats;
    bool has_company = false;  // other ranks are making this call too

    // A mismatch would otherwise hang, or mix the states of different cases.
    void join(const Communicator& ranks, const std::string& words);
};

// The one way from exceptions to codes.
int guarded(const std::function<void(Call&)>& work) noexcept;

// Runs `work` once every rank is known to make the call that `words` spell.
int collectively(LarmorSimulation* simulation, const std::string& words,
                 const std::function<void(EmbeddedRun&)>& work);

const char* latest_failure();  // of this thread

template <class T>
T* given(T* pointer, const char* what) {
    if (pointer == nullptr) throw InputError(fmt::format("{} is null", what));
    return pointer;
}

std::string quoted_or_null(const char* text);

struct OpenRequest {
    const char* case_file;
    const char* const* overrides;
    const char* folder;
    bool resumes;
    bool is_text = false;  // `case_file` is the case itself
};

// `comm` is a function, since a Fortran handle can be converted only while MPI runs.
int open_simulation(const std::function<MPI_Comm()>& comm, const OpenRequest& request,
                    LarmorSimulation** simulation);

}  // namespace larmor
