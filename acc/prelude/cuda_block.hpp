// Where a CUDA block lies in its box.
#pragma once

#include "acc/prelude/launch.hpp"

namespace larmor::prelude {

constexpr int warp_size = 32;

LARMOR_FN int thread_count() { return blockDim.x * blockDim.y * blockDim.z; }
LARMOR_FN int thread_number() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// The cells that a block updates.
struct Block {
    int begin[3], end[3];
};

// Blocks are numbered along the grid's x alone, which is the only side that may pass 65,535. They
// sweep a band of rows through every z before the next band, so that the planes which one layer
// of blocks shares with the next are still in L2.
LARMOR_FN Block block_in(const Launch& launch, u32 band_rows) {
    u32 count[3];
    for (int axis = 0; axis < 3; ++axis) {
        const u32 tile = launch.tile[axis];
        count[axis] = (launch.end[axis] - launch.begin[axis] + tile - 1) / tile;
    }
    const u32 full_height = lesser((band_rows - 1) / launch.tile[1] + 1, count[1]);
    const u32 line = blockIdx.x / count[0];
    const u32 below = line / (full_height * count[2]) * full_height;
    const u32 height = lesser(full_height, count[1] - below);
    const u32 in_band = line - below * count[2];
    const u32 place[3] = {blockIdx.x % count[0], below + in_band % height, in_band / height};

    Block block;
    for (int axis = 0; axis < 3; ++axis) {
        block.begin[axis] = launch.begin[axis] + place[axis] * launch.tile[axis];
        block.end[axis] = lesser(block.begin[axis] + launch.tile[axis], launch.end[axis]);
    }
    return block;
}

// Where a run of `depth` cells that is due at `z` starts. One that would pass the end of the box
// steps back, so that it reads nothing beyond the halo, and leaves the cells before `z` unwritten.
LARMOR_FN int run_start(const Launch& launch, int z, int depth) {
    return lesser(z, launch.end[2] - depth);
}

// A thread's first entry in the tables of an axis. Each axis starts in another warp.
LARMOR_FN int first_entry(int axis) {
    return static_cast<u32>(thread_number() + axis * warp_size) % thread_count();
}

}  // namespace larmor::prelude
