#pragma once

#include "grid/particle_array.hpp"
#include "io/state/hdf5.hpp"

namespace larmor {

// A species is a group of a file, with a dataset for each variable. These throw h5::Error.

// Those of a file that Larmor wrote, which lists them.
std::vector<std::string> species_in(hid_t file);

// None if there is no such group. They all have the same count.
std::vector<ParticleDataset> datasets_in(hid_t file, const std::string& species);

ParticleArray read_share(hid_t file, const ParticleDataset& dataset, int rank, int ranks);

}  // namespace larmor
