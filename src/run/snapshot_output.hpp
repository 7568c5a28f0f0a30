#pragma once

#include <filesystem>
#include <optional>

#include "io/snapshots.hpp"
#include "run/output.hpp"

namespace larmor {

class SnapshotOutput : public Output {
public:
    // Removes the folder's snapshots, or with `resumed_step` those that came after it.
    SnapshotOutput(const Placement& placement, const std::filesystem::path& folder,
                   std::optional<std::int64_t> resumed_step);

    void observe(Simulation& simulation) override;
    void secure() override { writer_.finish(); }

private:
    Schedule schedule_;
    std::optional<int> group_;
    SnapshotWriter writer_;
};

}  // namespace larmor
