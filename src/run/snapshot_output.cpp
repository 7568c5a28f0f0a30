#include "run/snapshot_output.hpp"

namespace larmor {

SnapshotOutput::SnapshotOutput(const Placement& placement, const std::filesystem::path& folder,
                               std::optional<std::int64_t> resumed_step)
    : schedule_(Schedule::every(placement.problem.settings.output.snapshot_every)),
      group_(placement.problem.snapshot_group),
      writer_(folder,
              {.precision = placement.problem.settings.output.snapshot_precision,
               .resumed_step = resumed_step},
              placement.ranks) {}

void SnapshotOutput::observe(Simulation& simulation) {
    const Clock& clock = simulation.clock();
    if (!schedule_.due(clock)) {
        writer_.finish_if_drained();
        return;
    }
    FieldStore& fields = group_ ? simulation.sample(*group_) : simulation.state();
    writer_.write({&fields}, clock.time, clock.step);
}

}  // namespace larmor
