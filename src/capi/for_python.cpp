// What python/larmor/simulation/ needs beyond larmor.h. The two ship together, so these functions
// are no part of the released interface.
#include <algorithm>
#include <bit>
#include <span>

#include "base/text.hpp"
#include "capi/call.hpp"
#include "comm/launcher.hpp"
#include "comm/native.hpp"
#include "comm/session.hpp"
#include "run/outputs/stored_inputs.hpp"

namespace larmor {
namespace {

// Each rank has put its own values in, and zeros elsewhere. Sums of integers keep every bit.
void merge_over_ranks(std::span<double> values, const Communicator& ranks) {
    constexpr std::size_t chunk = 1 << 20;
    for (std::size_t first = 0; first < values.size() && ranks.size() > 1; first += chunk) {
        const std::span part = values.subspan(first, std::min(chunk, values.size() - first));
        std::vector<std::int64_t> bits(part.size());
        std::ranges::transform(part, bits.begin(),
                               [](double value) { return std::bit_cast<std::int64_t>(value); });
        ranks.allreduce(bits, Reduce::sum);
        std::ranges::transform(bits, part.begin(),
                               [](std::int64_t word) { return std::bit_cast<double>(word); });
    }
}

// A bare name is a constant of the case, or else a parameter.
std::string key_of_setting(const Problem& problem, const std::string& name) {
    if (name.find('.') != std::string::npos) return name;
    const Entry* constants = problem.document.root().find("constants");
    return (constants != nullptr && constants->find(name) != nullptr ? "constants."
                                                                     : "parameters.") +
           name;
}

}  // namespace
}  // namespace larmor

using namespace larmor;

extern "C" {

// Starts MPI unless it runs, and gives the world's Fortran handle. A session is Python's to end.
int larmor_py_start(MpiSession** session, MPI_Fint* world) {
    return guarded([&](Call&) {
        if (mpi_has_finalized())
            throw InputError("MPI has ended, and can't be started again in this process");
        *session = new MpiSession;
        require_tasks_joined(Communicator::world().size());
        *world = MPI_Comm_c2f(MPI_COMM_WORLD);
    });
}

void larmor_py_stop(MpiSession* session) { delete session; }

int larmor_py_mpi_is_running() {
    int initialized = 0;
    MPI_Initialized(&initialized);
    return initialized != 0 && !mpi_has_finalized() ? 1 : 0;
}

// With a folder and no case, it takes the case that the folder holds.
int larmor_py_open(MPI_Fint ranks, const char* source, int is_text, const char* const* overrides,
                   const char* folder, LarmorSimulation** simulation) {
    const std::string chosen =
        source != nullptr
            ? source
            : stored_case_in(folder).value_or(std::filesystem::path(folder) / "case.toml").string();
    return open_simulation([&] { return MPI_Comm_f2c(ranks); },
                           {chosen.c_str(), overrides, folder, folder != nullptr, is_text != 0},
                           simulation);
}

int larmor_py_keep_inputs(LarmorSimulation* simulation) {
    return collectively(simulation, "keep_inputs()", [](EmbeddedRun& run) { run.keep_inputs(); });
}

void larmor_py_ranks(const LarmorSimulation* simulation, int* rank, int* size) {
    *rank = simulation->ranks().rank();
    *size = simulation->ranks().size();
}

int larmor_py_step(LarmorSimulation* simulation, int64_t steps, int (*interrupt)(),
                   int* was_interrupted) {
    return collectively(simulation, fmt::format("step({})", steps), [&](EmbeddedRun& run) {
        *was_interrupted = run.step(steps, [&] { return interrupt() != 0; }) ? 0 : 1;
    });
}

int larmor_py_advance(LarmorSimulation* simulation, double time, int (*interrupt)(),
                      int* was_interrupted) {
    return collectively(simulation, fmt::format("advance({})", time), [&](EmbeddedRun& run) {
        *was_interrupted = run.advance(time, [&] { return interrupt() != 0; }) ? 0 : 1;
    });
}

int larmor_py_set(LarmorSimulation* simulation, const char* name, const char* value) {
    return collectively(
        simulation, fmt::format("set_parameter({}, {})", name, value), [&](EmbeddedRun& run) {
            run.change(fmt::format("{}={}", key_of_setting(run.problem(), name), value));
        });
}

int larmor_py_expression_shape(LarmorSimulation* simulation, const char* expression,
                               int* components, int* is_of_cells) {
    return collectively(simulation, fmt::format("evaluate({})", expression), [&](EmbeddedRun& run) {
        const Evaluation& evaluation =
            run.prepare_to_evaluate(decode_text(expression, "the expression"));
        *components = evaluation.components;
        *is_of_cells = evaluation.is_of_cells ? 1 : 0;
    });
}

int larmor_py_evaluate(LarmorSimulation* simulation, const char* expression, double* values) {
    return collectively(simulation, fmt::format("evaluate({})", expression), [&](EmbeddedRun& run) {
        run.evaluate(decode_text(expression, "the expression"), values);
    });
}

// `what` names the call, for a rank that isn't making it.
int larmor_py_merge(LarmorSimulation* simulation, const char* what, double* values, int64_t count) {
    return collectively(simulation, what, [&](EmbeddedRun& run) {
        merge_over_ranks(std::span(values, count), run.ranks());
    });
}

// Calls `take` with each variable of all particles, in the order of identity.
int larmor_py_particles(LarmorSimulation* simulation,
                        void (*take)(const char* species, const char* name, const double* values,
                                     int64_t count, int width)) {
    return collectively(simulation, "particles()", [&](EmbeddedRun& run) {
        for (const auto& [dataset, first, own] : run.particles()) {
            std::vector<double> values(dataset.count * dataset.width);
            std::ranges::copy(own, values.begin() + first * dataset.width);
            merge_over_ranks(values, run.ranks());
            take(dataset.species.c_str(), dataset.name.c_str(), values.data(), dataset.count,
                 dataset.width);
        }
    });
}
}
