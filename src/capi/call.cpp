#include "capi/call.hpp"

#include <fmt/ranges.h>

#include "comm/native.hpp"
#include "run/resume.hpp"
#include "run/stepping/failure.hpp"

namespace larmor {
namespace {

thread_local std::string latest_message;

int code_of(const std::exception& error, const Call& call) {
    if (call.has_company && !is_on_every_rank(error)) return LARMOR_FAILED_ALONE;
    switch (failure_of(error)) {
        case FailureCause::bad_input: return LARMOR_BAD_INPUT;
        case FailureCause::diverged: return LARMOR_DIVERGED;
        default: return LARMOR_FAILED;
    }
}

// Any other call of MPI would end the program.
void require_mpi() {
    int initialized = 0;
    MPI_Initialized(&initialized);
    if (initialized == 0) throw InputError("MPI has not been started; call MPI_Init_thread first");
    if (mpi_has_finalized()) throw InputError("MPI has ended; call this before MPI_Finalize");
}

Communicator own_ranks(MPI_Comm comm) {
    if (comm == MPI_COMM_NULL) throw InputError("the communicator is MPI_COMM_NULL");
    int joins_two_groups = 0;
    check_mpi(MPI_Comm_test_inter(comm, &joins_two_groups), "MPI_Comm_test_inter");
    if (joins_two_groups != 0) throw InputError("an intercommunicator can't hold a simulation");
    return duplicate(comm);
}

}  // namespace

void Call::join(const Communicator& ranks, const std::string& words) {
    has_company = ranks.size() > 1;
    std::string first = words;
    ranks.broadcast(first);
    together(ranks, [&] {
        if (first == words) return;
        throw InputError(fmt::format("the call is {}, but on rank 0 it is {}", words, first));
    });
}

int guarded(const std::function<void(Call&)>& work) noexcept {
    Call call;
    try {
        work(call);
        return LARMOR_OK;
    } catch (const std::exception& error) {
        latest_message = message_of(error);
        return code_of(error, call);
    }
}

int collectively(LarmorSimulation* simulation, const std::string& words,
                 const std::function<void(EmbeddedRun&)>& work) {
    return guarded([&](Call& call) {
        EmbeddedRun& run = *given(simulation, "the simulation");
        require_mpi();
        call.join(run.ranks(), words);
        work(run);
    });
}

const char* latest_failure() { return latest_message.c_str(); }

std::string quoted_or_null(const char* text) {
    return text != nullptr ? fmt::format("\"{}\"", text) : "NULL";
}

int open_simulation(const std::function<MPI_Comm()>& comm, const OpenRequest& request,
                    LarmorSimulation** simulation) {
    if (simulation != nullptr) *simulation = nullptr;
    return guarded([&](Call& call) {
        require_mpi();
        const Communicator ranks = own_ranks(comm());
        std::vector<std::string> overrides;
        for (const auto* next = request.overrides; next != nullptr && *next != nullptr; ++next) {
            overrides.emplace_back(*next);
        }
        call.join(ranks, fmt::format("{}({}, [{}]{})", request.resumes ? "resume" : "create",
                                     quoted_or_null(request.case_file), fmt::join(overrides, " "),
                                     request.resumes ? ", " + quoted_or_null(request.folder) : ""));
        std::optional<std::filesystem::path> folder;
        Setup setup = together(ranks, [&] {
            given(simulation, "the place for the simulation");
            if (request.resumes) folder = given(request.folder, "the folder");
            const char* source = given(request.case_file, "the case file");
            auto document = request.is_text ? CaseDocument::from_text(source, "the case", {})
                                            : CaseDocument::from_file(source);
            for (const std::string& assignment : overrides) document.set(assignment);
            return Setup(std::move(document));
        });
        const auto start = [&](const ResumePoint& point, Setup own) {
            return new LarmorSimulation(std::move(own), folder, point, ranks);
        };
        *simulation = folder ? resume_in(*folder, std::move(setup), ranks, start)
                             : start({}, std::move(setup));
    });
}

}  // namespace larmor
