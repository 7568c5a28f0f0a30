// The GPU's side of sheet_copy.hpp. A block is a tile wide, and blockIdx.y picks its copy.
#pragma once

#include "acc/prelude/sheet_copy.hpp"

namespace larmor::prelude {

// Calls work(turn, row) for the rows of a tile that fall to this warp, in the lanes that have a
// column.
template <class Work>
LARMOR_FN void share_rows(int rows, int columns, Work work) {
#pragma unroll
    for (int turn = 0; turn < SheetCopies::tile / SheetCopies::warps; ++turn) {
        const int row = threadIdx.y + turn * SheetCopies::warps;
        if (row < rows && static_cast<int>(threadIdx.x) < columns) work(turn, row);
    }
}

// A transposed tile passes through shared memory, so that both reads and writes run along rows.
template <class From, class To>
LARMOR_FN void copy_tiles(const SheetCopy& copy, To* shared) {
    constexpr int tile = SheetCopies::tile, warps = SheetCopies::warps;
    constexpr int pitch = tile + 1;  // spreads a column over the banks
    const u32 across = (copy.columns + tile - 1) / tile, down = (copy.rows + tile - 1) / tile;
    const int lane = threadIdx.x;
    for (u32 number = blockIdx.x; number < across * down * copy.sheets; number += gridDim.x) {
        const int column = number % across * tile, row = number / across % down * tile;
        const i64 sheet = number / across / down;
        const int columns = lesser(tile, copy.columns - column);
        const int rows = lesser(tile, copy.rows - row);
        const From* from = static_cast<const From*>(copy.from) + sheet * copy.from_sheet +
                           row * copy.from_row + column;
        To* to = static_cast<To*>(copy.to) + sheet * copy.to_sheet;

        // All loads come first, so that they are in flight together.
        From held[tile / warps] = {};
        share_rows(rows, columns,
                   [&](int turn, int i) { held[turn] = from[i * copy.from_row + lane]; });
        if (!copy.transposes) {
            share_rows(rows, columns, [&](int turn, int i) {
                to[(row + i) * copy.to_row + column + lane] = held[turn];
            });
            continue;
        }
        share_rows(rows, columns, [&](int turn, int i) { shared[i * pitch + lane] = held[turn]; });
        __syncthreads();
        share_rows(columns, rows, [&](int, int i) {
            to[(column + i) * copy.to_row + row + lane] = shared[lane * pitch + i];
        });
        __syncthreads();
    }
}

LARMOR_FN void run_block(const SheetCopies& copies, void* shared) {
    const SheetCopy copy = copies.copy[blockIdx.y];
    if (copies.element == CopiedElement::complex) {
        copy_tiles<ComplexNumber>(copy, static_cast<ComplexNumber*>(shared));
    } else if (copies.element == CopiedElement::real) {
        copy_tiles<double>(copy, static_cast<double*>(shared));
    } else if (copies.element == CopiedElement::narrowed) {
        copy_tiles<double>(copy, static_cast<float*>(shared));
    } else {
        copy_tiles<float>(copy, static_cast<double*>(shared));
    }
}

}  // namespace larmor::prelude
