#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/files.hpp"
#include "io/folder_lock.hpp"
#include "io/state/header.hpp"

namespace larmor {

namespace snapshot_files {
inline constexpr const char* folder = "snapshots";
inline constexpr const char* index = "snapshots.xdmf";

// State files that hold particles alone.
inline constexpr const char* trajectories = "trajectories";
inline constexpr const char* trajectory_index = "trajectories.xdmf";
}  // namespace snapshot_files

// SERIES/NNNNNN.h5, from the run's folder.
std::string snapshot_name(const std::string& series, std::int64_t number);

// The finished snapshots of a run and their XDMF file. One rank keeps it.
class SnapshotIndex {
public:
    // Removes the snapshots after `last_step`, or all without one, and lists the rest. One that
    // is damaged is left where it is, and out of the list.
    SnapshotIndex(std::filesystem::path folder, std::string series,
                  std::optional<std::int64_t> last_step, FolderLock lock);

    std::int64_t first_free_number() const { return first_free_number_; }  // as found at the start

    // Gives a snapshot that is whole and on the disk its name, and lists it. Calls no HDF5.
    void publish(std::int64_t number, const StateHeader& header);

private:
    void write();
    void extend(const std::string& grid);

    std::filesystem::path folder_;
    std::string series_;
    FolderLock lock_;
    std::string grids_;
    File file_;
    std::int64_t size_ = 0;  // of the file
    std::int64_t first_free_number_ = 0;
};

}  // namespace larmor
