#include "engine/engine.hpp"

#include <fmt/core.h>

#include <exception>

#include "acc/ir/draws.hpp"
#include "comm/together.hpp"
#include "engine/storage/array_store.hpp"
#include "engine/storage/saved_state.hpp"
#include "engine/tasks/dispatcher.hpp"
#include "engine/tuning/step_trial.hpp"
#include "spectral/choose_fft.hpp"

namespace larmor {
namespace {

bool stages_halos(const Site& site, const EngineOptions& options) {
    return site.is_gpu() && !options.direct_buffers;
}

std::vector<acc::Schedule> schedules_in_use(const Resources& resources) {
    std::vector<acc::Schedule> schedules;
    schedules.reserve(resources.kernels.size());
    for (const LoadedKernel& kernel : resources.kernels)
        schedules.push_back(kernel.variant().schedule);
    return schedules;
}

}  // namespace

struct Engine::Parts {
    Parts(Site own_site, const Communicator& ranks, std::unique_ptr<Allreduce> allreduce,
          Device& device, Functions functions, const EngineOptions& options)
        : site(std::move(own_site)),
          program(site.program),
          resources(site, ranks, std::move(allreduce), device, std::move(functions),
                    {options.seed, stages_halos(site, options), options.trace}),
          state(make_state_store()),
          draws(program.equations, options.seed) {}

    ArrayStore make_state_store() {
        std::vector<std::string> names;
        std::vector<acc::FieldId> ids;
        for (acc::FieldId id = 0; id < std::ssize(program.equations.fields); ++id) {
            if (program.equations.fields[id].is_aux()) continue;
            names.push_back(program.equations.fields[id].name);
            ids.push_back(id);
        }
        return {resources.staging, program.equations.geometry, site.owned(), names,
                [this, ids](int field) { return resources.arrays.in_slot(ids.at(field)); }};
    }

    std::byte* sampled(int index) const {
        return resources.arrays.in_slot(static_cast<int>(program.equations.fields.size()) + index);
    }

    const HostState& run(const acc::TaskList& list, HostState host) {
        resources.host = std::move(host);
        dispatchers.at(&list).run();
        return resources.host;
    }

    StepReport report(const HostState& host) const {
        StepReport found{.signal = host.findings.signal};
        const int requirements = static_cast<int>(program.equations.requirements.size());
        for (int i = 0; i < requirements; ++i) {
            if (host.reported.at(i) != 0) found.broken_requirements.push_back(i);
        }
        if (program.time_step) {
            found.stable_step = host.reported.at(requirements);
            found.is_set_by_sources =
                program.equations.source_step && host.reported.back() <= found.stable_step;
        }
        if (const auto& bad = host.findings.bad_cell) {
            const Int3 cells = program.equations.geometry.cells;
            const std::int64_t row = bad->cell_number / cells.x;
            found.non_finite = {program.equations.fields[bad->field].name,
                                {bad->cell_number % cells.x, row % cells.y, row / cells.y}};
        }
        return found;
    }

    Site site;
    const acc::Program& program;
    Resources resources;
    std::map<const acc::TaskList*, Dispatcher> dispatchers;
    ArrayStore state;
    acc::Draws draws;
    std::optional<ArrayStore> sample;
    std::optional<SavedState> saved;
};

Engine::Engine(const acc::Program& program, const Decomposition& decomposition,
               const Communicator& ranks, Device& device, const KernelCache& cache,
               const EngineOptions& options)
    : program_(program_for_device(program, decomposition, device.target().backend)),
      emitter_(acc::make_emitter(
          device.target(),
          layout_for(program, decomposition, device.target().backend, options.axis_order))),
      loader_(ranks, device, cache),
      direct_buffers_(options.direct_buffers) {
    Functions functions = load_functions(program_, *emitter_, loader_);
    auto allreduce = make_allreduce(ranks, options.reduction);
    together(ranks, [&] {
        parts_ =
            std::make_unique<Parts>(Site(program_, decomposition, ranks.rank(), *emitter_), ranks,
                                    std::move(allreduce), device, std::move(functions), options);
    });
    parts_->resources.connect(options.transport);
    if (program_.equations.has_solves()) make_solver(options);
    const ListOptions chosen = tune(cache, options);
    together(ranks, [&] {
        for (const acc::TaskList* list : program_.lists()) {
            parts_->dispatchers.try_emplace(list, plan_list(parts_->site, *list, chosen),
                                            parts_->resources);
        }
    });
}

void Engine::make_solver(const EngineOptions& options) {
    std::set<acc::SolveKind> kinds;
    for (const acc::Field& field : program_.equations.fields) {
        if (field.making && field.making->solve) kinds.insert(*field.making->solve);
    }
    Team solving = team(emitter_->target().threads);
    solving.choose_transpose = options.choose_transpose;
    const FftChoice fft = choose_fft(solving);
    why_solves_are_staged_ = fft.why_on_host;
    parts_->resources.solver.emplace(program_.equations.geometry, kinds, parts_->site.decomposition,
                                     emitter_->layout().order, fft.planner, solving);
}

Team Engine::team(int host_threads) {
    Team team{parts_->resources.ranks, host_threads};
    if (!parts_->site.is_gpu()) return team;
    const auto load = [this](const std::string& name, const std::string& text) {
        const KernelSource source{name, text};
        return loader_.load({&source, 1}).front();
    };
    team.gpu = {&parts_->resources.device, &stream(), load, direct_buffers_};
    return team;
}

// First each kernel's schedule, and then the streams and slabs that suit those.
ListOptions Engine::tune(const KernelCache& cache, const EngineOptions& options) {
    Resources& resources = parts_->resources;
    const bool is_gpu = parts_->site.is_gpu();
    ListOptions usual{.streams = options.streams.value_or(is_gpu ? StreamSchedule::merged
                                                                 : StreamSchedule::segment),
                      .slabs = options.slabs,
                      .overlap = options.overlap,
                      .staged = stages_halos(parts_->site, options),
                      .schedules = schedules_in_use(resources)};

    Tuner tuner(resources, loader_, cache, usual);
    if (options.schedule.empty()) {
        tuner.tune(options.tuning);
    } else {
        bool is_offered = false;
        for (LoadedKernel& kernel : resources.kernels)
            is_offered |= tuner.impose(kernel, options.schedule);
        if (!is_offered) throw std::logic_error("no kernel has the schedule " + options.schedule);
    }
    usual.schedules = schedules_in_use(resources);
    tuning_ = {tuner.timings(), tuner.rejections(), name_of(usual.streams)};
    if (options.tuning != Tuning::on || resources.ranks.size() == 1) return usual;

    StepChoice choice =
        choose_by_trial(resources, usual, !options.streams, options.slabs == Slabs::automatic);
    tuning_.streams = choice.summary;
    return std::move(choice.options);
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

void Engine::initialize(double time) { parts_->run(program_.initial, {.time = time}); }

void Engine::zero_fields() { parts_->resources.arrays.zero(stream()); }

void Engine::place_particles(std::span<const std::int64_t> counts,
                             const std::vector<ParticleArray>& stored, double time) {
    Resources& resources = parts_->resources;
    if (resources.particles.empty()) return;
    together(resources.ranks, [&] {
        for (std::size_t species = 0; species < counts.size(); ++species)
            resources.particles[species].fill(counts[species], stored);
    });
    parts_->run(program_.particle_start, {.time = time});
}

std::vector<ParticleArray> Engine::particles() {
    std::vector<ParticleArray> arrays;
    for (const Particles& species : parts_->resources.particles)
        std::ranges::move(species.arrays(species.swarm.total(), {}), std::back_inserter(arrays));
    return arrays;
}

std::vector<ParticleArray> Engine::record_particles(int species, std::int64_t count,
                                                    const std::vector<ParticleDataset>& recorded,
                                                    double time, double dt) {
    parts_->run(program_.particle_records.at(species), {time, dt});
    return parts_->resources.particles[species].arrays(count, recorded);
}

bool Engine::is_cramped() const {
    return std::ranges::any_of(parts_->resources.particles, [](const Particles& species) {
        return species.migration.is_cramped();
    });
}

bool Engine::save_state() {
    Resources& resources = parts_->resources;
    std::optional<SavedState>& saved = parts_->saved;
    if (!saved) {
        saved = SavedState::if_there_is_room(program_.equations, resources.arrays, resources.device,
                                             resources.ranks);
    }
    if (!saved) return false;
    saved->save(stream());
    const auto save = [](Particles& species) { return species.swarm.save(); };
    return resources.particles.empty() ||
           resources.ranks.allreduce(std::int64_t{std::ranges::all_of(resources.particles, save)},
                                     Reduce::min) == 1;
}

void Engine::restore_state() {
    parts_->saved.value().restore(stream());
    for (Particles& species : parts_->resources.particles) species.swarm.restore();
}

void Engine::drop_saved_state() {
    parts_->saved.reset();
    for (Particles& species : parts_->resources.particles) species.swarm.drop_saved();
}

StepReport Engine::step(double time, double dt, std::int64_t number, std::int64_t signal) {
    parts_->resources.timeline.start_step();
    const HostState& host = parts_->run(
        program_.step, {time, dt, parts_->draws.of_step(number, time, dt), {.signal = signal}});
    parts_->resources.timeline.end_step();
    return parts_->report(host);
}

StepReport Engine::inspect(double time, std::int64_t signal) {
    return parts_->report(
        parts_->run(program_.inspection, {.time = time, .findings = {.signal = signal}}));
}

std::vector<double> Engine::measure(int group, double time, double dt,
                                    std::span<const double> scalars) {
    std::vector<double> values =
        parts_->run(program_.measurements.at(group), {time, dt, {scalars.begin(), scalars.end()}})
            .reported;
    for (double& value : values) value += 0.0;  // a minimum of zeros is no -0
    return values;
}

FieldStore& Engine::sample(int group, double time, double dt) {
    const acc::Sample& sample = program_.samples.at(group);
    parts_->run(sample.list, {time, dt});
    return parts_->sample.emplace(parts_->resources.staging, program_.equations.geometry,
                                  parts_->site.owned(), sample.names,
                                  [this](int index) { return parts_->sampled(index); });
}

DeviceSample Engine::sample_on_device(int group, double time, double dt) {
    const acc::Sample& sample = program_.samples.at(group);
    parts_->run(sample.list, {time, dt});
    DeviceSample found{emitter_->layout()};
    for (int i = 0; i < std::ssize(sample.names); ++i) found.arrays.push_back(parts_->sampled(i));
    return found;
}

Stream& Engine::stream() { return *parts_->resources.main_stream; }

void Engine::synchronize() { parts_->resources.finish(); }

CompileSummary Engine::compile_summary() const { return loader_.summary(); }

std::string Engine::schedules() const {
    std::string text;
    for (const int index : program_.step_kernels()) {
        const LoadedKernel& kernel = parts_->resources.kernels[index];
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", kernel.kernel().name,
                            kernel.variant().schedule.name());
    }
    return text;
}

void Engine::write_timeline(const std::filesystem::path& path) {
    parts_->resources.timeline.write(parts_->resources.ranks, path);
}

StepSplit Engine::step_split() const { return parts_->resources.timeline.split(); }

CompileSummary compile_kernels(const acc::Program& program, const Decomposition& decomposition,
                               const Communicator& ranks, Device& device,
                               const KernelCache& cache) {
    const acc::Backend backend = device.target().backend;
    KernelLoader loader(ranks, device, cache);
    load_functions(program_for_device(program, decomposition, backend),
                   *acc::make_emitter(device.target(), layout_for(program, decomposition, backend)),
                   loader);
    return loader.summary();
}

std::int64_t memory_needed(const acc::Program& program, const Decomposition& decomposition,
                           acc::Backend backend, std::span<const std::int64_t> particles) {
    const acc::Layout layout = layout_for(program, decomposition, backend);
    const auto emitter = acc::make_emitter({.backend = backend}, layout);
    const Site site(program, decomposition, decomposition.busiest_rank(), *emitter);
    std::int64_t buffered = 0;
    for (const ExchangePlan& channel : site.channels) {
        const Traffic sent = traffic_of(channel);
        buffered += 2 * (sent.on_node + sent.off_node) * bytes_of(layout.precision);
    }
    for (const auto& [channel, plan] : site.slides)
        buffered += Slider::bytes_needed(plan, layout.precision);
    for (const acc::MeanGroup& group : program.mean_groups)
        buffered += MeanBins(group, site).bytes();
    buffered += FilteredRings(site).amplitude_bytes();
    if (program.equations.has_solves())
        buffered += Solver::bytes_needed(program.equations.geometry, decomposition, site.is_gpu());
    for (int species = 0; const std::int64_t count : particles)
        buffered += SpeciesNeeds(program, species++).bytes(count, decomposition);
    const std::int64_t arrays = Arrays::bytes_needed(arrays_needed(program), layout);
    std::int64_t bytes = 0;
    return __builtin_add_overflow(arrays, buffered, &bytes) ? arrays : bytes;
}

}  // namespace larmor
