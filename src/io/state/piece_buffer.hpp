#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "io/state/pieces.hpp"

namespace larmor {

// Copies of pieces, in one block of memory that serves again and again: touching fresh pages
// costs more than the copy.
class PieceBuffer {
public:
    // Forgets the pieces. If that much memory can't be had, it will take none.
    void reset(std::size_t capacity);

    // False if there is no room.
    bool add(const Piece& piece);

    const std::vector<Piece>& pieces() const { return pieces_; }

private:
    std::unique_ptr<std::byte[]> block_;  // not a vector, which would touch every page at once
    std::size_t capacity_ = 0, used_ = 0;
    std::vector<Piece> pieces_;
};

}  // namespace larmor
