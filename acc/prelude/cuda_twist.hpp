// The GPU's side of twist.hpp.
#pragma once

#include "acc/prelude/twist.hpp"

namespace larmor::prelude {

LARMOR_FN void run_block(const Twist& twist, void* /*shared*/) {
    const i64 in_plane = i64{blockIdx.x} * blockDim.x + threadIdx.x;
    if (in_plane >= twist.plane) return;
    const ComplexNumber by = twist.factor(in_plane);
    const bool is_real = in_plane % twist.row == twist.real_mode;
    for (i64 z = threadIdx.y; z < twist.planes; z += blockDim.y) {
        twist.apply(z * twist.plane + in_plane, by);
        if (is_real) twist.modes[z * twist.plane + in_plane].imaginary = 0;
    }
}

}  // namespace larmor::prelude
