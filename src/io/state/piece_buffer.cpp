#include "io/state/piece_buffer.hpp"

#include <cstring>
#include <new>

namespace larmor {

void PieceBuffer::reset(std::size_t capacity) {
    pieces_.clear();
    used_ = 0;
    if (capacity <= capacity_) return;
    block_.reset(new (std::nothrow) std::byte[capacity]);
    capacity_ = block_ ? capacity : 0;
}

bool PieceBuffer::add(const Piece& piece) {
    const std::size_t size = piece.values.size();
    if (size > capacity_ - used_) return false;
    std::byte* copy = block_.get() + used_;
    std::memcpy(copy, piece.values.data(), size);
    used_ += size;
    pieces_.push_back({piece.field, piece.box, {copy, size}});
    return true;
}

}  // namespace larmor
