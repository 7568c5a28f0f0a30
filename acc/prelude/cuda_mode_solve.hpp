// The GPU's side of mode_solve.hpp and wall_solve.hpp.
#pragma once

#include "acc/prelude/wall_solve.hpp"

namespace larmor::prelude {

// A warp takes a line.
LARMOR_FN void run_block(const ModeSolve& solve, void* /*shared*/) {
    const i64 number = i64{blockIdx.x} * blockDim.y + threadIdx.y;
    if (number >= solve.lines) return;
    const ModeSolve::Line line = solve.line(number);
    ComplexNumber* const modes = solve.modes + number * solve.length;
    for (int i = threadIdx.x; i < solve.length; i += blockDim.x) solve.apply(line, i, modes[i]);
}

// A thread takes a line.
LARMOR_FN void run_block(const WallSolve& solve, void* /*shared*/) {
    const i64 worker = (i64{blockIdx.x} * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (worker >= solve.workers) return;
    for (i64 number = worker; number < solve.modes.lines; number += solve.workers) {
        solve_between_walls<1>(solve, solve.modes.modes + number * solve.modes.length, number, 1,
                               solve.scratch + worker, solve.workers);
    }
}

}  // namespace larmor::prelude
