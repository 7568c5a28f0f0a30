#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/geometry.hpp"
#include "grid/particle_array.hpp"
#include "io/run_record.hpp"

namespace larmor {

constexpr std::int64_t state_format_version = 1;

// A snapshot of a curved grid also has the cells' Cartesian positions x, y and z, and its vectors'
// Cartesian components. Among the names of its fields, theirs start with this.
inline const std::string cartesian_prefix = "/cartesian/";

// All of a state file but the fields' values.
struct StateHeader {
    Geometry grid;  // with the precision in which the fields are stored
    std::vector<std::string> fields;
    RunRecord record;                       // a snapshot has the time, step and parameters
    std::optional<std::uint64_t> checksum;  // only a checkpoint has one
    std::vector<ParticleDataset> particles;
};

// The position of a state file's parts.
struct StateLayout {
    std::vector<std::byte> head;        // HDF5's own structures and the header, at offset 0
    std::vector<std::int64_t> offsets;  // of the values of each field, and then of the particles
    std::int64_t bytes = 0;             // of the whole file
};

// Made in memory, so that HDF5 never meets a full disk, from which it doesn't recover.
StateLayout lay_out(const StateHeader& header);

// By the name in a file. Throws h5::Error.
Coordinates coordinates_named(const std::string& name);

// Gives the fields sorted by name. Throws InputError if the file can't be opened or has a newer
// format, ReadFailure, and h5::Error if it isn't a whole state file.
StateHeader read_header(const std::filesystem::path& path);

}  // namespace larmor
