// What the kernels that fill ghost cells are built from. They work a cell at a time, since a slab
// across x is only a few cells wide.
#pragma once

#include "acc/prelude/launch.hpp"
#include "acc/prelude/math.hpp"

namespace larmor::prelude {

// A GPU has a thread for each cell of the box, x fastest.
template <class Fill>
LARMOR_FN void visit_ghosts(const Launch& launch, i64 cell, const Fill& fill) {
    const i64 width = launch.end[0] - launch.begin[0], height = launch.end[1] - launch.begin[1];
    const i64 line = cell / width;
    const i64 z = launch.begin[2] + line / height;
    if (z < launch.end[2]) fill(launch.begin[0] + cell % width, launch.begin[1] + line % height, z);
}

// A CPU's block is a tile of whole rows.
template <class Fill>
LARMOR_FN void visit_ghosts(const Launch& launch, int block_y, int block_z, const Fill& fill) {
    const i64 first_y = launch.begin[1] + i64{block_y} * launch.tile[1];
    const i64 first_z = launch.begin[2] + i64{block_z} * launch.tile[2];
    for (i64 z = first_z; z < first_z + launch.tile[2] && z < launch.end[2]; ++z) {
        for (i64 y = first_y; y < first_y + launch.tile[1] && y < launch.end[1]; ++y) {
            for (i64 x = launch.begin[0]; x < launch.end[0]; ++x) fill(x, y, z);
        }
    }
}

}  // namespace larmor::prelude
