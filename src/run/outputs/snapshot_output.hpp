#pragma once

#include <optional>

#include "io/snapshots.hpp"
#include "run/outputs/folder.hpp"
#include "run/outputs/output.hpp"

namespace larmor {

class SnapshotOutput : public Output {
public:
    // Trajectories are snapshots of some particles alone, in a folder of their own.
    enum class Kind { fields, trajectories };

    // Removes the folder's snapshots, or in a resumed run those that came after its checkpoint.
    SnapshotOutput(const Placement& placement, const OutputFolder& folder, const RunRecord* resumed,
                   Kind kind = Kind::fields);

    void observe(Simulation& simulation) override;
    void secure(Bookmarks& bookmarks) override;

private:
    Kind kind_;
    Cadence cadence_;
    std::optional<int> group_;
    SnapshotWriter writer_;
};

}  // namespace larmor
