#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grid/field_store.hpp"
#include "grid/particle_array.hpp"

namespace larmor {

class Communicator;

// What a file says of its own box along one axis.
struct StoredAxis {
    double size = 0;
    std::optional<double> origin;
    std::optional<bool> periodic;
    bool uniform = true;
    std::vector<double> fractions;  // of the side, at its centres, if those are unequal and trusted
};

// How the fields of a file relate to those of a model.
struct FieldMatch {
    std::vector<std::string> missing;  // in the model only: left as they were
    std::vector<std::string> extra;    // in the file only: not read
    Int3 file_cells;                   // where they differ from the grid's, it is interpolated
    std::array<std::optional<StoredAxis>, 3> axes;
    std::optional<double> time;
    std::optional<double> shear;             // unknown in another program's file
    std::optional<Coordinates> coordinates;  // of a stretched or curved grid
    bool is_interpolated = false;
};

// Checks names, shapes and types without reading a value, so that it can come before the fields
// are allocated. Collective, and throws the same InputError on every rank.
FieldMatch match_fields(const std::filesystem::path& path, const Geometry& grid,
                        const std::vector<std::string>& names, const Communicator& ranks);

// Makes the same checks, then fills the store by name from a checkpoint, a snapshot or any HDF5
// file with /fields/<name>. Non-finite values are refused. Collective.
FieldMatch read_fields(const std::filesystem::path& path, FieldStore& store,
                       const Communicator& ranks);

// What such a file holds of these species. Not collective. Throws InputError.
std::vector<ParticleDataset> find_particles(const std::filesystem::path& path,
                                            const std::vector<std::string>& species);

// This rank's share of each. Non-finite values are refused. Collective.
std::vector<ParticleArray> read_particles(const std::filesystem::path& path,
                                          const std::vector<ParticleDataset>& datasets,
                                          const Communicator& ranks);

}  // namespace larmor
