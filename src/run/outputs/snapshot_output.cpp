#include "run/outputs/snapshot_output.hpp"
#include "io/state/snapshot_index.hpp"

namespace larmor {
namespace {

// Of the folder, and of the bookmark that counts its files.
const char* series_name(SnapshotOutput::Kind kind) {
    return kind == SnapshotOutput::Kind::fields ? snapshot_files::folder
                                                : snapshot_files::trajectories;
}

SnapshotOptions snapshot_options(const Problem& problem, const RunRecord* resumed,
                                 const FolderLock& lock, const char* series) {
    SnapshotOptions options{.precision = problem.settings.output.snapshot_precision,
                            .parameters = problem.parameters,
                            .constants = problem.constants,
                            .lock = lock,
                            .series = series};
    if (resumed != nullptr) {
        options.resumed_step = resumed->step;
        options.resumed_count = static_cast<std::int64_t>(bookmark(*resumed, series, 0));
    }
    return options;
}

}  // namespace

SnapshotOutput::SnapshotOutput(const Placement& placement, const OutputFolder& folder,
                               const RunRecord* resumed, Kind kind)
    : kind_(kind),
      cadence_(Cadence::at(kind == Kind::fields
                               ? placement.problem.settings.output.snapshot_every
                               : placement.problem.settings.output.trajectories_every)),
      group_(placement.problem.snapshot_group),
      writer_(folder.path,
              snapshot_options(placement.problem, resumed, folder.lock, series_name(kind)),
              placement.ranks) {}

void SnapshotOutput::observe(Simulation& simulation) {
    const Clock& clock = simulation.clock();
    if (!cadence_.due(clock)) {
        writer_.finish_if_drained();
        return;
    }
    if (kind_ == Kind::trajectories) {
        writer_.write(simulation.state().geometry(), clock.time, clock.step,
                      simulation.followed_particles());
        return;
    }
    std::vector<ParticleArray> particles = simulation.particles();
    FieldStore& fields = group_ ? simulation.sample(*group_) : simulation.state();
    writer_.write(fields, clock.time, clock.step, std::move(particles));
}

void SnapshotOutput::secure(Bookmarks& bookmarks) {
    writer_.finish();
    if (kind_ == Kind::fields || writer_.count() > 0)
        bookmarks[series_name(kind_)] = static_cast<double>(writer_.count());
}

}  // namespace larmor
