#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "run/loop/progress.hpp"
#include "run/loop/watch.hpp"
#include "run/outputs/series_output.hpp"

namespace larmor {

enum class Outcome { finished, stopped, paused };

// One job of a run: steps, outputs and checkpoints until something ends it. Collective.
class TimeLoop {
public:
    // The folder has been claimed, and the simulation started or, unless that is null, `resumed`.
    TimeLoop(Simulation& simulation, const Placement& placement, OutputFolder folder,
             const RunRecord* resumed, Stopwatch job, Log& log);

    // Ends with a checkpoint, unless it throws.
    Outcome run();

private:
    Request advance();
    void stop_for_lack_of_room();
    void observe();
    bool finished() const;
    Bookmarks secure_outputs();
    void checkpoint();
    Outcome conclude(Request request);

    Simulation& simulation_;
    const Clock& clock_;
    const Case& settings_;
    OutputFolder folder_;
    std::int64_t state_bytes_;
    Log& log_;
    Communicator ranks_;
    SeriesOutput series_;
    std::vector<std::unique_ptr<Output>> outputs_;  // beside the series
    Cadence checkpoints_;
    std::optional<std::int64_t> checkpoint_step_;
    Watch watch_;
    Progress progress_;
};

}  // namespace larmor
