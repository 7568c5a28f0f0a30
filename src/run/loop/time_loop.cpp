#include "run/loop/time_loop.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "comm/together.hpp"
#include "run/outputs/record_output.hpp"
#include "run/outputs/snapshot_output.hpp"
#include "run/stepping/divergence.hpp"

namespace larmor {

TimeLoop::TimeLoop(Simulation& simulation, const Placement& placement, OutputFolder folder,
                   const RunRecord* resumed, Stopwatch job, Log& log)
    : simulation_(simulation),
      clock_(simulation.clock()),
      settings_(placement.problem.settings),
      folder_(std::move(folder)),
      state_bytes_(std::ssize(placement.problem.fields) * settings_.grid.cells.product() *
                   bytes_of(settings_.grid.precision)),
      log_(log),
      ranks_(placement.ranks),
      series_(placement, folder_, resumed),
      checkpoints_(Cadence::at(settings_.output.checkpoint_every)),
      checkpoint_step_(resumed != nullptr ? std::optional(resumed->step) : std::nullopt),
      watch_(
          settings_, job,
          placement.ranks.is_root() ? std::optional(folder_.path / run_files::stop) : std::nullopt),
      progress_(placement.problem, clock_, log) {
    outputs_ = make_record_outputs(placement, simulation.team(), folder_, resumed, log);
    outputs_.push_back(std::make_unique<SnapshotOutput>(placement, folder_, resumed));
    outputs_.push_back(std::make_unique<SnapshotOutput>(placement, folder_, resumed,
                                                        SnapshotOutput::Kind::trajectories));
}

Outcome TimeLoop::run() {
    try {
        const Request request = advance();
        series_.add_last_row(simulation_);
        checkpoint();
        return conclude(request);
    } catch (const Diverged& diverged) {
        secure_outputs();
        throw Diverged(diverged, checkpoint_step_
                                     ? fmt::format("The last good checkpoint, of step {}, is kept.",
                                                   *checkpoint_step_)
                                     : "No checkpoint had been written.");
    } catch (const std::runtime_error& error) {
        // A folder that goes in the middle of a write shows as some other failure.
        if (folder_.lock.is_lost() && folder_.lock.loss() != error.what())
            log_.warn(folder_.lock.loss());
        throw;
    }
}

Request TimeLoop::advance() {
    // The job that stored a checkpoint has seen its state already.
    if (!checkpoint_step_) observe();
    Request request = Request::none;
    while (!finished() && !ends_job(request)) {
        progress_.update(clock_, series_.latest(), series_.on_schedule());
        const bool wanted = checkpoints_.due(clock_) || request == Request::checkpoint;
        if (wanted && checkpoint_step_ != clock_.step) checkpoint();
        request = Request{simulation_.step(static_cast<std::int64_t>(watch_.poll()))};
        observe();
        if (simulation_.engine().is_cramped() && !finished()) stop_for_lack_of_room();
    }
    return request;
}

void TimeLoop::stop_for_lack_of_room() {
    checkpoint();
    together(ranks_, [&] {
        throw std::runtime_error(fmt::format(
            "particles are crowding into one rank's cells, and it can get no more memory. "
            "The checkpoint of step {} is written; resume it with more memory, more ranks, or a "
            "parallel.ranks that shares the crowd",
            clock_.step));
    });
}

void TimeLoop::observe() {
    series_.observe(simulation_);
    for (const auto& output : outputs_) output->observe(simulation_);
}

bool TimeLoop::finished() const {
    return has_ended(settings_.time, clock_.step, clock_.time) || series_.stop_condition_met();
}

Bookmarks TimeLoop::secure_outputs() {
    Bookmarks bookmarks;
    series_.secure(bookmarks);
    for (const auto& output : outputs_) output->secure(bookmarks);
    return bookmarks;
}

void TimeLoop::checkpoint() {
    Bookmarks bookmarks = secure_outputs();
    const Stopwatch writing;
    simulation_.checkpoint(folder_.path, std::move(bookmarks), folder_.lock);
    checkpoint_step_ = clock_.step;
    watch_.checkpoint_written();
    log_.record(fmt::format("checkpoint at step {}, t = {}: {} written in {:.3f} s", clock_.step,
                            clock_.time, format_bytes(static_cast<double>(state_bytes_)),
                            writing.seconds()));
}

Outcome TimeLoop::conclude(Request request) {
    if (settings_.output.timeline) {
        simulation_.engine().write_timeline(folder_.path / run_files::timeline);
    }
    if (request == Request::stop_file) watch_.consume_stop_file();
    progress_.finish(clock_, series_.latest());

    const std::string summary = progress_.summary(clock_);
    if (finished()) {
        log_.note(fmt::format("Finished{}: {}. The results are in {}",
                              series_.stop_condition_met() ? " by time.stop_when" : "", summary,
                              folder_.path.string()));
        return Outcome::finished;
    }
    log_.note(fmt::format("{} by {}: {}. Continue with --resume.",
                          is_pause(request) ? "Paused" : "Stopped", cause_of(request), summary));
    return is_pause(request) ? Outcome::paused : Outcome::stopped;
}

}  // namespace larmor
