#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/state/header.hpp"

namespace larmor {

namespace snapshot_files {
inline constexpr const char* folder = "snapshots";
inline constexpr const char* index = "snapshots.xdmf";
}  // namespace snapshot_files

// snapshots/NNNNNN.h5, from the run's folder.
std::string snapshot_name(std::int64_t number);

// The finished snapshots of a run and their XDMF file. One rank keeps it.
class SnapshotIndex {
public:
    // Removes the snapshots after `last_step`, or all without one, and lists the rest. One that
    // can't be read is left where it is, and out of the list.
    SnapshotIndex(std::filesystem::path folder, std::optional<std::int64_t> last_step);

    std::int64_t first_free_number() const { return first_free_number_; }  // as found at the start

    // Gives a snapshot that is whole and on the disk its name, and lists it. Calls no HDF5.
    void publish(std::int64_t number, const StateHeader& header);

private:
    void write() const;

    std::filesystem::path folder_;
    std::string grids_;
    std::int64_t first_free_number_ = 0;
};

}  // namespace larmor
