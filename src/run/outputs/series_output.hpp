#pragma once

#include <optional>

#include "io/series.hpp"
#include "run/outputs/folder.hpp"
#include "run/outputs/output.hpp"

namespace larmor {

// The rows that belong to a run up to its checkpoint.
SeriesCut series_cut(const RunRecord& record);

class SeriesOutput : public Output {
public:
    // `resumed` is null for a new run.
    SeriesOutput(const Placement& placement, const OutputFolder& folder, const RunRecord* resumed);

    void observe(Simulation& simulation) override;
    void secure(Bookmarks& bookmarks) override;

    // The row that ends every job, on the schedule or not.
    void add_last_row(Simulation& simulation);

    // Whether the state last observed was due a row. Only such rows can meet time.stop_when, so
    // that pausing a run doesn't change where it ends.
    bool on_schedule() const { return on_cadence_; }
    bool stop_condition_met() const { return on_cadence_ && latest_.stop_condition; }
    const Readings& latest() const { return latest_; }

private:
    void add_row(Simulation& simulation);

    Communicator ranks_;
    Cadence cadence_;
    double kf_;
    std::optional<SeriesWriter> writer_, derived_;  // on the first rank
    Readings latest_;
    bool on_cadence_ = false;
};

}  // namespace larmor
