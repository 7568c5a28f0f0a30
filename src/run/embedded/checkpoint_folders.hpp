#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "run/outputs/folder.hpp"
#include "run/stepping/simulation.hpp"

namespace larmor {

// The folders that an embedded run may write to: the one it came from, and those that held no run.
// The latest one is kept locked. Collective.
class CheckpointFolders {
public:
    // `point` is what was found in `origin`, if one is given. Writes nothing.
    CheckpointFolders(const std::optional<std::filesystem::path>& origin, ResumePoint point,
                      Communicator ranks, Log& log);

    const std::optional<Checkpoint>& resumed() const { return point_.checkpoint; }

    // Readies a folder for a checkpoint, and gives the bookmarks of the outputs that it holds.
    Bookmarks claim(const std::filesystem::path& folder, const Problem& problem, Log& log);

    FolderLock latest_lock() const { return locked_ ? locked_->lock() : FolderLock(); }

private:
    void lock(const std::filesystem::path& folder, const Problem& problem);

    Communicator ranks_;
    ResumePoint point_;

    // On the first rank, with canonical paths.
    std::filesystem::path origin_, latest_;
    std::set<std::filesystem::path> own_;
    std::optional<RunFolder> locked_;
    std::string stored_case_;  // in the latest folder
    bool replaced_ = false;    // the checkpoint that the run came from
};

}  // namespace larmor
