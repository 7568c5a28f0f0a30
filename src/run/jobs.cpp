#include "run/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <limits>

#include "comm/together.hpp"
#include "run/loop/signals.hpp"
#include "run/resume.hpp"
#include "run/run.hpp"
#include "run/setup/stored_state.hpp"

namespace larmor {
namespace {

// `check` is often run on a login node, where it shouldn't fill the memory or take long.
constexpr std::int64_t largest_checked_state = std::int64_t{1} << 30;
constexpr double most_checked_seed_terms = 2e9;

constexpr double shortest_tuned_walltime = 120;

// Tuning takes some seconds, which a run of a few minutes wins back. An adaptive step isn't known
// until the kernels exist, so it is guessed for waves of unit speed.
bool is_long_run(const Placement& placement, const RunRecord* resumed) {
    const Case& settings = placement.problem.settings;
    const TimeSettings& time = settings.time;
    if (time.walltime && *time.walltime < shortest_tuned_walltime) return false;
    double steps = std::numeric_limits<double>::infinity();
    if (time.end) {
        const double start = resumed != nullptr ? resumed->time : settings.initial.time;
        steps = (*time.end - start) /
                placement.problem.fixed_dt.value_or(0.4 * settings.grid.finest_spacing());
    }
    if (time.steps) {
        const std::int64_t taken = resumed != nullptr ? resumed->step : 0;
        steps = std::min(steps, static_cast<double>(*time.steps - taken));
    }
    const auto cells = static_cast<double>(placement.decomposition.largest_extent().product());
    return steps * cells > (placement.hardware.is_gpu() ? 2e11 : 2e9);
}

// Compiling takes long enough for second thoughts about --overwrite.
bool was_interrupted(const Communicator& ranks) {
    return ranks.allreduce(std::int64_t{signal_was_caught(SIGINT)}, Reduce::max) > 0;
}

void announce(const ResumePoint& point, const std::filesystem::path& folder,
              const Communicator& ranks, Log& log) {
    if (!point.fallback.empty()) log.warn(point.fallback);
    if (const auto& checkpoint = point.checkpoint) {
        log.note(fmt::format("Resuming from {}, at step {}, t = {}", checkpoint->path.string(),
                             checkpoint->record.step, checkpoint->record.time));
        together(ranks, [&] {
            if (!ranks.is_root()) return;
            for (const char* name : {run_files::series, run_files::derived})
                check_series(folder / name, series_cut(checkpoint->record));
        });
    } else {
        log.note(
            fmt::format("Nothing to resume: {} has no checkpoint. Starting from the beginning.",
                        folder.string()));
    }
}

Outcome already_finished(Log& log) {
    log.note("The run has already finished. Nothing was changed.");
    return Outcome::finished;
}

// `own_folder` is the first rank's.
Outcome run_from(const ResumePoint& point, Setup setup, const std::filesystem::path& folder,
                 std::optional<RunFolder>& own_folder, Reuse reuse, const Communicator& ranks,
                 Log& log) {
    if (reuse == Reuse::resume) announce(point, folder, ranks, log);
    const std::optional<Checkpoint>& checkpoint = point.checkpoint;
    const RunRecord* resumed = checkpoint ? &checkpoint->record : nullptr;

    const Stopwatch job = setup.job;
    Run run(std::move(setup), {.resumed = checkpoint, .must_end = true}, ranks, log);
    const Problem& problem = run.problem();
    const TimeSettings& time = problem.settings.time;
    if (resumed != nullptr && has_ended(time, resumed->step, resumed->time)) {
        open_checkpoint(checkpoint->path, ranks, Check::whole);
        return already_finished(log);
    }
    const Placement& placement = run.place();
    Simulation& simulation = run.start(is_long_run(placement, resumed));
    if (resumed != nullptr && time.stop_when && series_cut(*resumed).keep_own_row &&
        simulation.measure().stop_condition) {
        return already_finished(log);
    }

    if (reuse == Reuse::overwrite && was_interrupted(ranks)) {
        log.note("Stopped by SIGINT before the first step. Nothing was changed.");
        return Outcome::stopped;
    }
    together(ranks, [&] {
        if (!own_folder) return;
        if (const auto aside = own_folder->claim(problem, checkpoint.has_value())) {
            log.warn("the folder held results without a checkpoint; they are now in " +
                     aside->string());
        }
        log.copy_to(folder / run_files::log, own_folder->lock());
        if (checkpoint) keep_if_richer(*checkpoint, problem, log);
    });
    set_aside_damaged(point, ranks);
    const OutputFolder outputs{folder, own_folder ? own_folder->lock() : FolderLock()};
    return TimeLoop(simulation, placement, outputs, resumed, job, log).run();
}

}  // namespace

Outcome run_case(Setup setup, const std::filesystem::path& folder, Reuse reuse,
                 const Communicator& ranks, Log& log) {
    std::optional<RunFolder> own_folder;
    together(ranks, [&] {
        if (ranks.is_root()) own_folder.emplace(folder, reuse);
    });
    const auto run = [&](const ResumePoint& point, Setup own) {
        return run_from(point, std::move(own), folder, own_folder, reuse, ranks, log);
    };
    if (reuse != Reuse::resume) return run({}, std::move(setup));
    return resume_in(folder, std::move(setup), ranks, run);
}

void check_case(Setup setup, const Communicator& ranks, Log& log) {
    Run run(std::move(setup), {.must_end = true}, ranks, log);
    const Problem& problem = run.problem();
    const Placement& placement = run.place();
    if (placement.bytes_per_rank > largest_checked_state ||
        placement.seed_terms() > most_checked_seed_terms) {
        check_initial_file(problem, ranks, log);
        log.item("kernels",
                 describe(compile_kernels(problem.program, placement.decomposition, ranks,
                                          run.hardware().device(), run.hardware().cache())));
        log.note("The case is valid. Its initial state is too large to be tried here.");
        return;
    }
    const Simulation& simulation = run.start(false);
    log.item("time step", fmt::format("{:.4g}{}", simulation.clock().dt,
                                      problem.fixed_dt ? ", fixed" : " at first"));
    log.note("The case is valid.");
}

}  // namespace larmor
