#pragma once

#include <cstdint>
#include <string>

#include "io/state/header.hpp"
#include "io/state/pieces.hpp"

// A checkpoint's checksum is the sum, modulo 2^64, of a term for the header and one for each value.
// So any ranks can add it up in any order. docs/files.md defines it, and it may never change.
namespace larmor {

std::uint64_t checksum_of_header(const StateHeader& header);
std::uint64_t checksum_of_piece(const Piece& piece, const StateHeader& header);
std::uint64_t checksum_of_particles(const ParticleArray& array);

}  // namespace larmor
