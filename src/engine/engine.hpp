#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "acc/emit/emit.hpp"
#include "acc/ir/program.hpp"
#include "comm/methods.hpp"
#include "engine/kernel_loader.hpp"
#include "engine/step_split.hpp"
#include "engine/stream_schedule.hpp"
#include "engine/tuning/tuner.hpp"
#include "grid/decomposition.hpp"
#include "grid/field_store.hpp"
#include "grid/particle_array.hpp"
#include "spectral/team.hpp"

namespace larmor {

struct EngineOptions {
    std::uint64_t seed = 1;
    bool overlap = true;          // update the inner cells while halos travel
    bool direct_buffers = false;  // give MPI device memory, instead of staging through the host
    TransportKind transport = TransportKind::p2p;       // no other takes direct buffers on a GPU
    Collective reduction;                               // MPI's own, unless another is named
    decltype(Team::choose_transpose) choose_transpose;  // for solves
    Tuning tuning = Tuning::off;
    // If open, the tuner times both. Untimed, a GPU's are merged and a CPU's go by segment.
    std::optional<StreamSchedule> streams;
    Slabs slabs = Slabs::automatic;
    std::string schedule;  // instead of tuning, the name of one for the kernels that offer it
    bool trace = false;    // keep the tasks of the latest step for write_timeline
    std::optional<AxisOrder> axis_order;  // in memory, instead of the one that suits the grid
};

struct NonFinite {
    std::string field;
    Int3 cell;  // in the whole grid
};

// What a step found in the state that it started from, or without Program::lags_time_step in its
// result. It is the same on every rank.
struct StepReport {
    std::optional<double> stable_step;  // if the workload is adaptive; may be infinite or NaN
    bool is_set_by_sources = false;     // that step is Equations::source_step
    std::optional<NonFinite> non_finite;
    std::vector<int> broken_requirements;
    std::int64_t signal = 0;  // the largest that any rank passed to the step
};

// Sampled values as they lie in device memory.
struct DeviceSample {
    acc::Layout layout;
    std::vector<std::byte*> arrays;  // cell (0, 0, 0) of each value
};

// How the step is run, for the log.
struct TuningSummary {
    std::vector<std::string> timings, rejections;  // of kernels' schedules
    std::string streams;
};

// A program on a distributed grid. All but state() and the const members are collective.
class Engine {
public:
    // Compiles the kernels and allocates the fields, as zeros. The arguments outlive the engine.
    Engine(const acc::Program& program, const Decomposition& decomposition,
           const Communicator& ranks, Device& device, const KernelCache& cache,
           const EngineOptions& options);
    ~Engine();

    // The fields that aren't aux.
    FieldStore& state();

    // Applies the workload's initial values over whatever the state holds.
    void initialize(double time);

    void zero_fields();

    // Makes so many particles of each species, with the variables in `stored`, applies the
    // workload's initial values, and hands each to its rank. The fields must be set by then.
    void place_particles(std::span<const std::int64_t> counts,
                         const std::vector<ParticleArray>& stored, double time);

    // The variables of all particles.
    std::vector<ParticleArray> particles();

    // Those of a species' first `count`, and then its ParticleWork::recorded, as these datasets.
    std::vector<ParticleArray> record_particles(int species, std::int64_t count,
                                                const std::vector<ParticleDataset>& recorded,
                                                double time, double dt);

    // Whether a rank is nearly full of particles, and can get no more memory.
    bool is_cramped() const;

    // Keeps a copy of the state, on the device if there is room and else on the host. False if any
    // rank has no room at all.
    bool save_state();
    void restore_state();
    void drop_saved_state();

    // Advances by dt. The step's `number` picks its random draws. `signal` rides on
    // the step's reduction, so that ranks can agree to stop at no cost. On a GPU the last substeps
    // may still be running on return.
    StepReport step(double time, double dt, std::int64_t number, std::int64_t signal);

    // The report that a step from the present state would give, in a pass of its own.
    StepReport inspect(double time, std::int64_t signal = 0);

    // A group of Workload::measurements. The bits don't depend on the ranks or the device.
    // `scalars`
    // fill the slots from acc::first_free_scalar on.
    std::vector<double> measure(int group, double time, double dt,
                                std::span<const double> scalars = {});

    // A group of Workload::samples, valid until the next collective call.
    FieldStore& sample(int group, double time, double dt);
    DeviceSample sample_on_device(int group, double time, double dt);

    // Work that is queued here follows all of the engine's, and precedes what it does next.
    Stream& stream();
    KernelLoader& kernel_loader() { return loader_; }

    // For transforms and analyses on that stream. It may not outlive the engine.
    Team team(int host_threads);

    // On the first rank, why solves pass through the host, if they do.
    const std::string& why_solves_are_staged() const { return why_solves_are_staged_; }

    // Waits for the device and for MPI, and keeps MPI moving meanwhile.
    void synchronize();
    CompileSummary compile_summary() const;
    std::string schedules() const;  // of the step's kernels, for the log
    const TuningSummary& tuning() const { return tuning_; }

    // The tasks of the latest step on every rank, as a trace that Perfetto opens.
    void write_timeline(const std::filesystem::path& path);

    // How this rank spent the latest step, if EngineOptions::trace is set.
    StepSplit step_split() const;

private:
    struct Parts;

    ListOptions tune(const KernelCache& cache, const EngineOptions& options);
    void make_solver(const EngineOptions& options);

    acc::Program program_;
    std::unique_ptr<acc::Emitter> emitter_;
    KernelLoader loader_;
    std::unique_ptr<Parts> parts_;
    TuningSummary tuning_;
    bool direct_buffers_;
    std::string why_solves_are_staged_;
};

// Compiles the kernels that an engine would, without allocating any field. Collective.
CompileSummary compile_kernels(const acc::Program& program, const Decomposition& decomposition,
                               const Communicator& ranks, Device& device, const KernelCache& cache);

// The device memory that an engine needs on the busiest rank, with so many particles of each
// species.
std::int64_t memory_needed(const acc::Program& program, const Decomposition& decomposition,
                           acc::Backend backend, std::span<const std::int64_t> particles = {});

}  // namespace larmor
