// What generated CUDA kernels are built from. Blocks are whole warps.
#pragma once

#include "acc/prelude/launch.hpp"
#include "acc/prelude/math.hpp"
#include "acc/prelude/reduction.hpp"

namespace larmor::prelude {

constexpr int warp_size = 32;

// A thread's first cell. It has none, and z_end is 0, if it lies outside the box.
struct Position {
    int x, y, z, z_end;
};

// Blocks are numbered along the grid's x alone, x fastest.
LARMOR_FN Position position_in(const Launch& launch) {
    const u32 across = (launch.end[0] - launch.begin[0] + launch.tile[0] - 1) / launch.tile[0];
    const u32 along = (launch.end[1] - launch.begin[1] + launch.tile[1] - 1) / launch.tile[1];
    const u32 band = blockIdx.x / across;
    const int x = launch.begin[0] + (blockIdx.x - band * across) * launch.tile[0] + threadIdx.x;
    const int y = launch.begin[1] + band % along * launch.tile[1] + threadIdx.y;
    const int z = launch.begin[2] + band / along * launch.tile[2];
    const int z_end = z + launch.tile[2] < launch.end[2] ? z + launch.tile[2] : launch.end[2];
    return {x, y, z + static_cast<int>(threadIdx.z),
            x < launch.end[0] && y < launch.end[1] ? z_end : 0};
}

// Stores to the cell `x` of a row, and to its image in the row's halo.
template <class Grid>
LARMOR_FN void put(typename Grid::Real* cell, int x, typename Grid::Real value) {
    *cell = value;
    if constexpr (Grid::wrapped_halo > 0) {
        if (x < Grid::wrapped_halo) cell[Grid::cells_x] = value;
        if (x >= Grid::cells_x - Grid::wrapped_halo) cell[-Grid::cells_x] = value;
    }
}

LARMOR_FN bool leads_warp() {
    return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % warp_size == 0;
}

// These gather over one thread's cells. Every thread of a warp must flush them.

template <class Grid>
class Maximum {
    using Real = typename Grid::Real;

public:
    LARMOR_FN void add(Real value) { largest_ = max(largest_, value); }
    LARMOR_FN void flush(u64* word) const {
        u64 key = key_of(largest_);
        for (int distance = warp_size / 2; distance > 0; distance /= 2) {
            const u64 other = __shfl_xor_sync(~0U, key, distance);
            key = other > key ? other : key;
        }
        // The word only grows, so looking first spares nearly every warp its atomic.
        if (leads_warp() && key > *static_cast<volatile u64*>(word)) atomicMax(word, key);
    }

private:
    Real largest_ = -infinity<Real>();
};

template <class Grid>
class Sum {
public:
    LARMOR_FN void add(typename Grid::Real value, double scale) {
        magnitude_.add(abs(value));
        add_to_limbs<Grid::limb_bits>(limbs_, static_cast<double>(value) * scale);
    }
    LARMOR_FN void flush(u64* word, u64* limbs) const {
        magnitude_.flush(word);
        for (u64 limb : limbs_) {
            for (int distance = warp_size / 2; distance > 0; distance /= 2) {
                limb += __shfl_xor_sync(~0U, limb, distance);
            }
            if (leads_warp()) atomicAdd(limbs, limb);
            ++limbs;
        }
    }

private:
    Maximum<Grid> magnitude_;
    u64 limbs_[limb_count]{};
};

template <class Grid>
LARMOR_FN void watch(typename Grid::Real value, u64* word, const Launch& launch, int x, int y,
                     int z) {
    if (abs(value) < infinity<typename Grid::Real>()) return;
    const i64 row = (launch.origin[2] + z) * Grid::cells_y + (launch.origin[1] + y);
    atomicMax(word, mark_of(row * Grid::cells_x + (launch.origin[0] + x)));
}

}  // namespace larmor::prelude
