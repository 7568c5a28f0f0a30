#include "run/stepping/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/format.hpp"
#include "comm/fastest.hpp"
#include "comm/together.hpp"
#include "io/state_reader.hpp"
#include "run/setup/stored_state.hpp"
#include "run/setup/values.hpp"
#include "run/stepping/divergence.hpp"

namespace larmor {
namespace {

// A model's limit has a margin, and a short run may be fine somewhat beyond it.
constexpr double hopeless_step_ratio = 5;
constexpr double collapsed_step_ratio = 1e-6;

// The step that the stored state allowed under the case that stored it.
constexpr const char* own_step_key = "own_step";

EngineOptions engine_options(const Placement& placement, bool tune, Log& log) {
    const Case& settings = placement.problem.settings;
    const CollectiveChoice reduction = choose_reduction(
        placement.ranks, settings.parallel.reduction, settings.parallel.tune.value_or(true));
    if (placement.ranks.size() > 1) log.item("reduction", reduction.summary);
    return {.seed = settings.seed,
            .overlap = settings.parallel.overlap,
            .direct_buffers = placement.buffers.direct,
            .transport = settings.parallel.transport,
            .reduction = reduction.method,
            .choose_transpose = transpose_chooser(placement, log),
            .tuning = settings.parallel.tune.value_or(tune) ? Tuning::on
                      : settings.parallel.tune              ? Tuning::off
                                                            : Tuning::cached_only,
            .streams = settings.parallel.streams,
            .trace = settings.output.timeline};
}

double capped(double dt, const TimeSettings& settings) {
    return std::min(dt, settings.dt_max.value_or(dt));
}

StepSetBy origin_of(const StepReport& report, const TimeSettings& settings) {
    if (!report.stable_step) return StepSetBy::fixed_dt;
    if (capped(*report.stable_step, settings) < *report.stable_step) return StepSetBy::dt_max;
    return report.is_set_by_sources ? StepSetBy::sources : StepSetBy::model;
}

// A limit that is infinite only for now leaves the step to the checks. In single precision it may
// just have overflowed.
double unlimited_first_step(const Problem& problem) {
    const Case& settings = problem.settings;
    const acc::Equations& equations = problem.program.equations;
    const bool varies = !equations.graph.constant_value(equations.time_step.value());
    if (varies && settings.time.end > settings.initial.time &&
        settings.grid.precision == Precision::float64) {
        return settings.time.end.value() - settings.initial.time;
    }
    return std::numeric_limits<double>::infinity();
}

// One that depends on the fields only warns, since an undershoot near a front may break it.
const acc::Requirement* broken_by_input(const StepReport& report, const acc::Equations& equations) {
    for (const int index : report.broken_requirements) {
        if (!equations.requirements[index].depends_on_fields) return &equations.requirements[index];
    }
    return nullptr;
}

}  // namespace

Simulation::Simulation(const Placement& placement, bool tune, Log& log)
    : placement_(placement),
      problem_(placement.problem),
      ranks_(placement.ranks),
      engine_(problem_.program, placement.decomposition, ranks_, placement.hardware.device(),
              placement.hardware.cache(), engine_options(placement, tune, log)),
      measure_planar_(planar_meter(placement, team())),
      control_(problem_),
      lookahead_(problem_.source_trial),
      warnings_(problem_, log) {
    log.item("kernels", describe(engine_.compile_summary()));
    log.item("schedules", engine_.schedules());
    if (const std::string& cause = engine_.why_solves_are_staged(); !cause.empty())
        log.warn("the solves use FFTW on the host, which is slow, since " + cause);
    const TuningSummary& tuning = engine_.tuning();
    for (const std::string& timing : tuning.timings) {
        // Many lines, which only someone who asked for tuning wants on the screen.
        problem_.settings.parallel.tune ? log.item("timed", timing)
                                        : log.record("timed      " + timing);
    }
    for (const std::string& rejection : tuning.rejections) log.item("rejected", rejection);
    if (ranks_.size() > 1) log.item("streams", tuning.streams);
}

void Simulation::start(Log& log) {
    const InitialSettings& initial = problem_.settings.initial;
    check_initial_file(problem_, ranks_, log);
    if (initial.file) read_fields(*initial.file, state(), ranks_);
    clock_ = {.time = initial.time};
    initialize();
    place_particles(initial_particles(problem_, ranks_));
    can_initialize_again_ = !initial.file;
    check_tables(problem_.table_checks);
    clock_.dt = first_step(std::nullopt);
    compare_with_limit(true, log);
    look_ahead();
}

void Simulation::resume(const Checkpoint& checkpoint, Log& log) {
    go_on_from(checkpoint.record, load_resumed(problem_, checkpoint, state(), ranks_, log), log);
}

void Simulation::take_over(Simulation& other, Log& log) {
    together(ranks_, [&] { copy_values(other.state(), state()); });
    go_on_from(other.record({}), other.particles(), log);
}

void Simulation::go_on_from(const RunRecord& record, const std::vector<ParticleArray>& particles,
                            Log& log) {
    clock_ = {.step = record.step, .time = record.time, .last_dt = record.last_dt};
    if (!problem_.initialized.empty()) initialize();
    place_particles(particles);
    check_tables(problem_.table_checks);
    clock_.dt = first_step(record.next_dt);
    // An unbroken run would have gone on with this step.
    const bool is_unchanged =
        record.next_dt == clock_.dt && record.parameters == problem_.parameters;
    compare_with_limit(!is_unchanged, log);

    lookahead_.recall(record);
    // The stored step still holds if nothing has changed that bears on the limit.
    if (record.next_dt && !problem_.fixed_dt && bookmark(record, own_step_key, 0) == clock_.dt) {
        clock_.dt = capped(*record.next_dt, problem_.settings.time);
        if (record.parameters == problem_.parameters) return control_.recall(record);
    }
    look_ahead();
}

void Simulation::adopt_state() {
    const StepReport report = engine_.inspect(clock_.time);
    can_initialize_again_ = false;
    longest_dt_ = 0;
    clock_.dt = checked_step(report);
    control_.restart(report.stable_step.value_or(0));
    look_ahead();
}

std::int64_t Simulation::step(std::int64_t signal) {
    return step_towards(problem_.settings.time.end, signal);
}

std::int64_t Simulation::step_towards(std::optional<double> end, std::int64_t signal) {
    const Clock next = advanced(clock_, problem_.settings.initial.time, end);
    if (!problem_.fixed_dt && control_.checks(clock_, next)) return take_checked_step(end, signal);

    engine_.drop_saved_state();
    const StepReport report = attempt(next, signal);
    if (!problem_.program.lags_time_step) {
        keep_step(next, nullptr, &report);
        return report.signal;
    }
    if (StepControl::was_overtaken(next.last_dt, report)) {
        throw Diverged(
            clock_,
            fmt::format("the stable step fell to {:.3g} without warning, too late to take "
                        "this one again; time.always_check = true allows for that",
                        report.stable_step.value_or(0)),
            step_set_by_);
    }
    keep_step(next, &report, nullptr);
    return report.signal;
}

StepReport Simulation::attempt(const Clock& next, std::int64_t signal) {
    StepReport report = engine_.step(clock_.time, next.last_dt, clock_.step, signal);
    if (problem_.program.lags_time_step) require_finite(report);
    return report;
}

std::int64_t Simulation::take_checked_step(std::optional<double> end, std::int64_t signal) {
    constexpr int most_attempts = 40;
    const bool lags = problem_.program.lags_time_step;
    const bool can_repeat = can_initialize_again_ || engine_.save_state();
    for (int attempts = 1;; ++attempts) {
        const Clock next = advanced(clock_, problem_.settings.initial.time, end);
        const StepReport report = attempt(next, signal);
        const StepReport at_end = lags ? engine_.inspect(next.time) : report;
        if (StepControl::holds(next.last_dt, at_end)) {
            keep_step(next, lags ? &report : nullptr, &at_end);
            return report.signal;
        }
        const double dt = control_.shorter(clock_.time, next.last_dt, at_end);
        if (!can_repeat || attempts == most_attempts || has_collapsed(dt)) {
            clock_ = next;
            require_finite(at_end);
            if (can_repeat) throw collapse_to(at_end.stable_step.value_or(0));
            throw Diverged(clock_,
                           "that step was too long, and there is no memory for the copy of "
                           "the state that taking it again needs",
                           step_set_by_);
        }
        if (can_initialize_again_) {
            engine_.zero_fields();
            initialize();
            place_particles({});
        } else {
            engine_.restore_state();
        }
        clock_.dt = dt;
    }
}

// A divergence is told at the step whose state the report is on.
void Simulation::keep_step(Clock next, const StepReport* at_start, const StepReport* at_end) {
    const StepReport& latest = at_end != nullptr ? *at_end : *at_start;
    can_initialize_again_ = false;
    longest_dt_ = std::max(longest_dt_, next.last_dt);
    clock_ = next;
    require_finite(latest);
    require_conditions(latest);
    if (!problem_.fixed_dt) clock_.dt = step_under(control_.after_step(clock_, at_start, at_end));
    step_set_by_ = origin_of(latest, problem_.settings.time);
    look_ahead();
    warnings_.observe(clock_, latest);
}

void Simulation::look_ahead() {
    const double dt = lookahead_.allowed_step(engine_, clock_.time, clock_.dt);
    if (dt == clock_.dt) return;
    step_set_by_ = StepSetBy::sources;
    if (!(clock_.time + dt > clock_.time)) throw collapse_to(dt);
    clock_.dt = dt;
}

// A parameter may be meant to reach its bound just at the end, and pass it by round-off.
void Simulation::require_conditions(const StepReport& report) const {
    const acc::Requirement* broken = broken_by_input(report, problem_.program.equations);
    if (broken == nullptr || clock_.time == problem_.settings.time.end) return;
    throw Diverged(fmt::format(
        "by step {}, t = {:.8g}, a varying parameter breaks a requirement of the model: {}",
        clock_.step, clock_.time, broken->message));
}

Readings Simulation::measure() {
    Readings readings;
    std::vector<double>& values = readings.diagnostics;
    if (problem_.series_group) {
        values = engine_.measure(*problem_.series_group, clock_.time, clock_.dt);
    }
    if (problem_.settings.time.stop_when) {
        readings.stop_condition = values.back() != 0;
        values.pop_back();
    }
    readings.reports.assign(values.end() - std::ssize(problem_.reports), values.end());
    values.resize(values.size() - problem_.reports.size());

    // A sound state may give such a diagnostic too, as 0 / 0.
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) {
        require_finite(engine_.inspect(clock_.time));
        particles();
    }
    CellValues planar = cell_values(problem_.analysis.planar_groups);
    for (const double value : measure_planar_(planar)) values.push_back(value);
    return readings;
}

CellValues Simulation::cell_values(SampleGroups groups) {
    return {groups,
            [this](int group) {
                const auto [layout, starts] =
                    engine_.sample_on_device(group, clock_.time, clock_.dt);
                const Box owned = placement_.decomposition.box_of(ranks_.rank());
                std::vector<CellArray> arrays;
                arrays.reserve(starts.size());
                for (const std::byte* start : starts) {
                    arrays.push_back({owned, start, layout.row, layout.plane,
                                      layout.precision == Precision::float32, layout.order});
                }
                return arrays;
            },
            clock_.time};
}

Team Simulation::team() { return engine_.team(placement_.hardware.host_threads()); }

std::vector<ParticleArray> Simulation::followed_particles() {
    const ParticlePlan& plan = problem_.particles;
    std::vector<ParticleArray> arrays;
    for (int species = 0; species < std::ssize(plan.counts); ++species) {
        std::ranges::move(engine_.record_particles(species, plan.followed[species],
                                                   plan.recorded[species], clock_.time, clock_.dt),
                          std::back_inserter(arrays));
    }
    return arrays;
}

std::vector<ParticleArray> Simulation::finite(std::vector<ParticleArray> arrays) const {
    constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();
    for (const ParticleArray& array : arrays) {
        const std::int64_t bad =
            ranks_.allreduce(array.first_not_finite().value_or(none), Reduce::min);
        if (bad == none) continue;
        throw Diverged(clock_,
                       fmt::format("{}.{} is not finite for particle {}", array.dataset.species,
                                   array.dataset.name, bad),
                       step_set_by_);
    }
    return arrays;
}

void Simulation::place_particles(const std::vector<ParticleArray>& stored) {
    engine_.place_particles(problem_.particles.counts, stored, clock_.time);
}

void Simulation::check_tables(const TableChecks& checks) {
    if (!checks.group) return;
    const std::vector<double> asked = engine_.measure(*checks.group, clock_.time, clock_.dt);
    together(ranks_, [&] {
        for (std::size_t i = 0; i < asked.size(); ++i) checks.ranges[i / 2].require(asked[i]);
    });
}

RunRecord Simulation::record(Bookmarks bookmarks) {
    bookmarks[own_step_key] = checked_step(engine_.inspect(clock_.time));
    if (!problem_.fixed_dt) control_.store(bookmarks);
    lookahead_.store(bookmarks);
    return {.time = clock_.time,
            .step = clock_.step,
            .last_dt = clock_.last_dt,
            .next_dt = clock_.dt,
            .case_text = problem_.document.render(),
            .sources = problem_.sources,
            .parameters = problem_.parameters,
            .numbers = std::move(bookmarks),
            .constants = problem_.constants};
}

void Simulation::checkpoint(const std::filesystem::path& folder, Bookmarks bookmarks,
                            const FolderLock& lock) {
    const RunRecord stored = record(std::move(bookmarks));
    write_checkpoint(folder, state(), stored, ranks_, problem_.settings.output.checkpoint_hints,
                     lock, particles());
}

void Simulation::initialize() {
    together(ranks_, [&] {
        for (const SeedField& seed : problem_.seeds) seed.fill(state());
    });
    engine_.initialize(clock_.time);
}

// What is wrong with a state before any step is a mistake in the input.
double Simulation::first_step(std::optional<double> if_unlimited) {
    const Case& settings = problem_.settings;
    const StepReport report = engine_.inspect(clock_.time);
    control_.restart(report.stable_step.value_or(0));
    step_set_by_ = origin_of(report, settings.time);
    warnings_.observe(clock_, report);
    return together(ranks_, [&] {
        if (report.non_finite) {
            throw InputError(settings.place_of("initial"),
                             fmt::format("at step {}, before the run, {}", clock_.step,
                                         describe(*report.non_finite, settings.grid)));
        }
        if (const acc::Requirement* broken = broken_by_input(report, problem_.program.equations)) {
            throw InputError(
                settings.place_of("parameters"),
                fmt::format("{}, and at t = {:g} that fails", broken->message, clock_.time));
        }
        double wanted = problem_.fixed_dt
                            ? *problem_.fixed_dt
                            : control_.step_for(clock_.time, report.stable_step.value());
        if (std::isinf(wanted) && wanted > 0) {
            wanted = control_.step_for(clock_.time,
                                       if_unlimited.value_or(unlimited_first_step(problem_)));
        }
        if (!std::isfinite(wanted) || clock_.time + wanted <= clock_.time) {
            throw InputError(
                settings.place_of("time.dt"),
                fmt::format("the first time step would be {:g}, which can't advance t = {:g}; {}",
                            wanted, clock_.time,
                            std::isinf(wanted) ? "give time.dt or time.dt_max"
                                               : "check the initial state and the parameters"));
        }
        return wanted;
    });
}

void Simulation::compare_with_limit(bool may_refuse, Log& log) {
    if (!problem_.limit_group) return;
    const double dt = clock_.dt;
    const double stable = engine_.measure(*problem_.limit_group, clock_.time, dt).front();
    if (!(dt > stable)) return;
    const std::string finding = fmt::format(
        "time.dt = {:g} is {:.3g} times the stable step, {:.4g}", dt, dt / stable, stable);
    together(ranks_, [&] {
        if (!may_refuse || dt <= hopeless_step_ratio * stable) return;
        throw InputError(problem_.settings.place_of("time.dt"),
                         finding + "; lower it, or leave it out to have it chosen");
    });
    log.warn(finding + ", so the run may diverge");
}

void Simulation::require_finite(const StepReport& report) const {
    if (!report.non_finite) return;
    throw Diverged(clock_, describe(*report.non_finite, problem_.settings.grid), step_set_by_);
}

bool Simulation::has_collapsed(double dt) const {
    return !(dt > collapsed_step_ratio * longest_dt_ && clock_.time + dt > clock_.time);
}

Diverged Simulation::collapse_to(double dt) {
    return {clock_,
            fmt::format("the time step collapsed from {:.3g} to {:.3g}, and {}", longest_dt_, dt,
                        describe_largest_value(state(), ranks_)),
            step_set_by_};
}

double Simulation::step_under(double limit) {
    const TimeSettings& settings = problem_.settings.time;
    if (has_collapsed(capped(limit, settings))) throw collapse_to(limit);
    // With no limit at all the steps may double, which the checks keep safe.
    return control_.step_for(clock_.time,
                             std::isinf(capped(limit, settings)) ? 2 * clock_.dt : limit);
}

// The step that the reported state allows.
double Simulation::checked_step(const StepReport& report) {
    require_finite(report);
    return problem_.fixed_dt ? *problem_.fixed_dt : step_under(report.stable_step.value());
}

bool has_ended(const TimeSettings& settings, std::int64_t step, double time) {
    return (settings.end && time >= *settings.end) || (settings.steps && step >= *settings.steps);
}

std::string describe(const CompileSummary& summary) {
    if (summary.cached == summary.kernels) return fmt::format("{} from the cache", summary.kernels);
    return fmt::format("{} compiled in {}, {} from the cache", summary.kernels - summary.cached,
                       format_duration(summary.seconds), summary.cached);
}

}  // namespace larmor
