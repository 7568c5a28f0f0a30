// Passes fields through shared memory one at a time. While a block reads the stencil of one field
// from one buffer, the next field is on its way into the other.
//
// The emitter writes a Slab, which is what a block updates at once: its width, height and depth,
// the margins round it, the block's threads, and the cells that each of them takes along z.
#pragma once

#include "acc/prelude/cuda_block.hpp"
#include "acc/prelude/cuda_instructions.hpp"

namespace larmor::prelude {

template <class Grid, class Slab, class Index>
class Staging {
    using Real = typename Grid::Real;

public:
    // A row of threads reads consecutive words that span all the banks, so none needs padding.
    static constexpr int row = Slab::width + 2 * Slab::margin_x;
    static constexpr int plane = row * (Slab::height + 2 * Slab::margin_y);

    static LARMOR_FN int at(int x, int y, int z) { return x + y * row + z * plane; }

    // The thread's cells are at x and y.
    LARMOR_FN Staging(unsigned char* memory, const Block& block, int x, int y)
        : buffers_(reinterpret_cast<Real*>(memory)),
          own_(x - block.begin[0] + Slab::margin_x + (y - block.begin[1] + Slab::margin_y) * row +
               (threadIdx.z * Slab::cells + Slab::margin_z) * plane) {
        for (int round = 0; round < rounds; ++round) {
            const int place = in_plane(round);
            const int dx = place % row - Slab::margin_x, dy = place / row - Slab::margin_y;
            const int from_x = block.begin[0] + dx, from_y = block.begin[1] + dy;
            const bool is_near = place < plane && from_x < block.end[0] + Slab::margin_x &&
                                 from_y < block.end[1] + Slab::margin_y;
            source_[round] = from_x + from_y * static_cast<Index>(Grid::row);
            segment_[round] = is_near << (side(dx, Slab::width) + 3 * side(dy, Slab::height));
        }
    }

    // Starts to copy the slab at `z` into the idle buffer. Bit i + 3 j + 9 k of `segments` asks for
    // a segment, where 0 is the margin before the slab along an axis, 1 the slab and 2 that after.
    template <u32 segments>
    LARMOR_FN void fetch(const Real* field, int z) const {
        for (int round = 0; round < rounds; ++round) {
            Real* const to = buffers_ + idle_ + in_plane(round) + Slab::margin_z * plane;
            const Real* const from = field + z * Grid::plane + source_[round];
            copy_planes<-Slab::margin_z, 0>(segment_[round] & segments, to, from);
            copy_planes<0, Slab::depth>(segment_[round] & segments >> 9, to, from);
            copy_planes<Slab::depth, Slab::depth + Slab::margin_z>(segment_[round] & segments >> 18,
                                                                   to, from);
        }
    }

    // Waits for the latest fetch, and gives the thread's first cell in it. Every thread is then
    // done with the field before, so its buffer is idle.
    LARMOR_FN const Real* arrive() {
        await_chunks();
        __syncthreads();
        const Real* const cell = buffers_ + idle_ + own_;
        idle_ = buffer_size - idle_;
        return cell;
    }

private:
    static constexpr int buffer_size = plane * (Slab::depth + 2 * Slab::margin_z);
    static constexpr int chunk = chunk_bytes / sizeof(Real);

    // A thread copies the same chunks of every plane, so its addresses differ only by constants.
    static constexpr int rounds = (plane / chunk + Slab::threads - 1) / Slab::threads;

    static LARMOR_FN int in_plane(int round) {
        return (thread_number() + round * Slab::threads) * chunk;
    }
    static LARMOR_FN int side(int offset, int extent) { return (offset >= 0) + (offset >= extent); }

    template <int begin, int end>
    static LARMOR_FN void copy_planes(bool wanted, Real* to, const Real* from) {
        if (!wanted) return;
#pragma unroll
        for (int z = begin; z < end; ++z) start_chunk(to + z * plane, from + z * Grid::plane);
    }

    Real* buffers_;
    int own_;
    int idle_ = 0;
    Index source_[rounds];
    u32 segment_[rounds];  // one of nine bits, or none for a chunk that no cell of the box reads
};

}  // namespace larmor::prelude
