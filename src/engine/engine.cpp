#include "engine/engine.hpp"

#include <fmt/core.h>

#include <array>
#include <exception>

#include "acc/emit/ghosts.hpp"
#include "comm/together.hpp"
#include "engine/array_store.hpp"
#include "engine/pass_runner.hpp"

namespace larmor {
namespace {

// Williamson's RK3. Its register w is (current - previous) / beta of the substep before, so a
// substep's memory is alpha * beta / that beta.
struct Substep {
    acc::Pass acc::Program::*pass;
    double time, memory, weight;
};
constexpr std::array<Substep, 3> williamson{{
    {&acc::Program::first_substep, 0, 0, 1. / 3},
    {&acc::Program::middle_substep, 1. / 3, -5. / 9 * (15. / 16) * 3, 15. / 16},
    {&acc::Program::last_substep, 3. / 4, -153. / 128 * (8. / 15) / (15. / 16), 8. / 15},
}};

acc::Layout layout_for(const acc::Program& program, const Decomposition& decomposition) {
    return {decomposition.largest_extent(), program.halo(), program.equations.geometry.precision,
            decomposition.parts().x == 1 && decomposition.periodic(0)};
}

// The program's kernels on their plain schedules, then its ghost fills, and then the box copy.
std::vector<KernelSource> sources_for(const acc::Program& program, const acc::Emitter& emitter) {
    std::vector<KernelSource> sources;
    for (const acc::Kernel& kernel : program.kernels) {
        sources.push_back({kernel.name, emitter.source(kernel, emitter.plain_schedule(kernel))});
    }
    for (const acc::GhostFill& fill : program.ghost_fills) {
        if (fill.slabs.empty()) continue;
        sources.push_back(
            {fill.kernel.name, acc::ghost_source(fill, emitter.target(), emitter.layout())});
    }
    sources.push_back({"copy_boxes", emitter.emit_box_copy()});
    return sources;
}

}  // namespace

struct Engine::Parts {
    Parts(const acc::Program& program, const Decomposition& decomposition,
          const Communicator& ranks, std::unique_ptr<Allreduce> reductions, Device& device,
          const acc::Emitter& emitter, std::vector<std::shared_ptr<const Function>> functions,
          const EngineOptions& options)
        : program(program),
          allreduce(std::move(reductions)),
          stream(device.create_stream(Priority::normal)),
          arrays(program, emitter.layout(), device, *stream),
          copier(std::move(functions.back()), emitter),
          staging(arrays, copier, device, *stream),
          timeline(options.trace),
          subdomain{decomposition, ranks, *allreduce, device, *stream, arrays, copier, timeline},
          ghost_kernels(make_ghost_kernels(std::span(functions).subspan(program.kernels.size()))),
          runner(program, subdomain, kernels, ghost_kernels, emitter.x_alignment(), options.overlap,
                 options.direct_buffers),
          state(make_state_store()) {
        for (const acc::Kernel& kernel : program.kernels) {
            Variant variant{emitter.plain_schedule(kernel), std::move(functions[kernels.size()])};
            kernels.emplace_back(kernel, program.equations.graph, std::move(variant), emitter,
                                 subdomain, options.seed);
        }
    }

    std::vector<GhostKernel> make_ghost_kernels(
        std::span<const std::shared_ptr<const Function>> functions) const {
        std::vector<GhostKernel> made;
        auto function = functions.begin();
        for (const acc::GhostFill& fill : program.ghost_fills) {
            made.emplace_back(fill, program.equations.graph,
                              fill.slabs.empty() ? nullptr : *function++, subdomain);
        }
        return made;
    }

    ArrayStore make_state_store() {
        std::vector<std::string> names;
        std::vector<acc::FieldId> ids;
        for (acc::FieldId id = 0; id < std::ssize(program.equations.fields); ++id) {
            if (program.equations.fields[id].is_aux()) continue;
            names.push_back(program.equations.fields[id].name);
            ids.push_back(id);
        }
        return {staging, program.equations.geometry, subdomain.owned(), names,
                [this, ids](int field) { return arrays.current(ids.at(field)); }};
    }

    std::vector<LoadedKernel*> step_kernels() {
        std::set<int> used(program.replacement.begin(), program.replacement.end());
        for (const Substep& substep : williamson) {
            const acc::Pass& pass = program.*substep.pass;
            used.insert(pass.begin(), pass.end());
        }
        std::vector<LoadedKernel*> found;
        found.reserve(used.size());
        for (const int kernel : used) found.push_back(&kernels[kernel]);
        return found;
    }

    // Runs a pass whose last kernel stores the next copies of fields.
    void update(const acc::Pass& pass, HostState& host, bool ahead = false) {
        if (pass.empty()) return;
        ahead ? runner.run_ahead(pass, host) : runner.run(pass, host);
        arrays.advance(program.kernels[pass.back()]);
    }

    StepReport report(const HostState& host) const {
        StepReport found{.signal = host.findings.signal};
        if (program.time_step) {
            found.stable_step =
                acc::evaluate(program.equations.graph, *program.time_step, host.leaf_values());
        }
        if (const auto& bad = host.findings.bad_cell) {
            const Int3 cells = program.equations.geometry.cells;
            const std::int64_t row = bad->cell_number / cells.x;
            found.non_finite = {program.equations.fields[bad->field].name,
                                {bad->cell_number % cells.x, row % cells.y, row / cells.y}};
        }
        return found;
    }

    const acc::Program& program;
    std::unique_ptr<Allreduce> allreduce;
    std::unique_ptr<Stream> stream;
    Arrays arrays;
    BoxCopier copier;
    Staging staging;
    Timeline timeline;
    Subdomain subdomain;
    std::vector<LoadedKernel> kernels;
    std::vector<GhostKernel> ghost_kernels;
    PassRunner runner;
    ArrayStore state;
    std::optional<ArrayStore> sample;
};

Engine::Engine(const acc::Program& program, const Decomposition& decomposition,
               const Communicator& ranks, Device& device, const KernelCache& cache,
               const EngineOptions& options)
    : emitter_(acc::make_emitter(device.target(), layout_for(program, decomposition))),
      loader_(ranks, device, cache) {
    auto functions = loader_.load(sources_for(program, *emitter_));
    auto allreduce = make_allreduce(ranks, options.reduction);
    together(ranks, [&] {
        parts_ = std::make_unique<Parts>(program, decomposition, ranks, std::move(allreduce),
                                         device, *emitter_, std::move(functions), options);
    });
    parts_->runner.connect(options.transport);
    Tuner tuner(parts_->subdomain, *emitter_, loader_, cache, parts_->staging);
    if (options.schedule.empty()) {
        tuner.tune(parts_->step_kernels(), options.tuning);
    } else {
        for (LoadedKernel& kernel : parts_->kernels) tuner.impose(kernel, options.schedule);
    }
}

Engine::~Engine() {
    // A rank that fails alone must not wait for the others.
    if (std::uncaught_exceptions() > 0) return;
    try {
        synchronize();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): nothing is read afterwards
    }
}

FieldStore& Engine::state() { return parts_->state; }

void Engine::initialize(double time) {
    HostState host(time, 0);
    parts_->update(parts_->program.initial, host);
}

StepReport Engine::step(double time, double dt, std::span<const double> scalars,
                        std::int64_t signal) {
    const acc::Program& program = parts_->program;
    parts_->timeline.start_step();
    HostState host(time, dt, scalars);
    host.findings.signal = signal;
    if (!program.first_substep_inspects) parts_->runner.run(program.inspection, host);
    for (const Substep& substep : williamson) {
        host.scalars[acc::time_scalar] = time + substep.time * dt;
        host.scalars[acc::memory_scalar] = substep.memory;
        host.scalars[acc::weight_scalar] = substep.weight * dt;
        const bool inspects = program.first_substep_inspects && &substep == williamson.data();
        parts_->update(program.*substep.pass, host, inspects);
    }
    // The replacement may have reductions of its own, which must neither overtake nor overwrite
    // these.
    host.scalars[acc::time_scalar] = time;
    parts_->runner.finish_reductions(host);
    StepReport report = parts_->report(host);
    parts_->update(program.replacement, host);
    parts_->timeline.end_step();
    return report;
}

StepReport Engine::inspect(double time) {
    HostState host(time, 0);
    parts_->runner.run(parts_->program.inspection, host);
    return parts_->report(host);
}

std::vector<double> Engine::measure(int group, double time, double dt) {
    const acc::Measurement& measurement = parts_->program.measurements.at(group);
    HostState host(time, dt);
    parts_->runner.run(measurement.pass, host);
    std::vector<double> values =
        acc::Evaluator(parts_->program.equations.graph, measurement.values)(host.leaf_values());
    for (double& value : values) value += 0.0;  // a minimum of zeros is no -0
    return values;
}

FieldStore& Engine::sample(int group, double time, double dt) {
    const acc::Sample& sample = parts_->program.samples.at(group);
    HostState host(time, dt);
    parts_->runner.run(sample.pass, host);
    return parts_->sample.emplace(parts_->staging, parts_->program.equations.geometry,
                                  parts_->subdomain.owned(), sample.names,
                                  [this](int index) { return parts_->arrays.spare(index); });
}

void Engine::synchronize() {
    parts_->stream->synchronize();
    parts_->runner.drain();
}

CompileSummary Engine::compile_summary() const { return loader_.summary(); }

std::string Engine::schedules() const {
    std::string text;
    for (const LoadedKernel* kernel : parts_->step_kernels()) {
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", kernel->kernel().name,
                            kernel->variant().schedule.name());
    }
    return text;
}

void Engine::write_timeline(const std::filesystem::path& path) {
    parts_->timeline.write(parts_->subdomain.ranks, path);
}

StepSplit Engine::step_split() const { return parts_->timeline.split(); }

CompileSummary compile_kernels(const acc::Program& program, const Decomposition& decomposition,
                               const Communicator& ranks, Device& device,
                               const KernelCache& cache) {
    KernelLoader loader(ranks, device, cache);
    loader.load(sources_for(
        program, *acc::make_emitter(device.target(), layout_for(program, decomposition))));
    return loader.summary();
}

std::int64_t memory_needed(const acc::Program& program, const Decomposition& decomposition) {
    const acc::Layout layout = layout_for(program, decomposition);
    std::set<acc::Footprint> exchanges;
    for (const acc::Pass& pass : program.passes()) {
        for (const acc::Footprint& halos : program.exchanges(pass)) exchanges.insert(halos);
    }
    std::int64_t buffered = 0;
    for (const acc::Footprint& halos : exchanges) {
        const Traffic sent = traffic_of(HaloExchange::plan_for(decomposition, 0, halos, layout));
        buffered += 2 * (sent.on_node + sent.off_node);
    }
    const std::int64_t arrays = Arrays::bytes_needed(program, layout);
    std::int64_t bytes = 0;
    return __builtin_add_overflow(arrays, buffered * bytes_of(layout.precision), &bytes) ? arrays
                                                                                         : bytes;
}

}  // namespace larmor
