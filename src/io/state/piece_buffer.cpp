#include "io/state/piece_buffer.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

namespace larmor {

void PieceBuffer::Free::operator()(std::byte* block) const { std::free(block); }

void PieceBuffer::reset(std::size_t capacity) {
    pieces_.clear();
    used_ = 0;
    if (capacity <= capacity_) return;
    constexpr std::int64_t huge_page = 2 << 20;
    const std::size_t size = round_up(static_cast<std::int64_t>(capacity), huge_page);
    block_.reset();
    block_.reset(static_cast<std::byte*>(std::aligned_alloc(huge_page, size)));
    capacity_ = block_ ? capacity : 0;
#ifdef MADV_HUGEPAGE
    if (block_) ::madvise(block_.get(), size, MADV_HUGEPAGE);
#endif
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
