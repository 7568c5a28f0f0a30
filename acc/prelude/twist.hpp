// Makes a shearing box periodic in x once it is transformed along y, by the factor
// exp(-i ky offset (x - xc) / Lx).
#pragma once

#include "acc/prelude/sheet_copy.hpp"
#include "acc/prelude/trigonometric.hpp"

namespace larmor::prelude {

// Packed modes, along ky first, then x, then z.
struct Twist {
    ComplexNumber* modes;
    i64 plane, planes;  // the modes at one z, and how many z
    int row;            // the modes at one x
    int first_x, cells_x;
    double skew;          // offset / Ly, or minus that on the way back
    int plain_mode = -1;  // a ky that is left as it is
    int real_mode = -1;   // on the way back, the highest ky, which cuFFT wants to be real

    LARMOR_FN ComplexNumber factor(i64 in_plane) const {
        constexpr double turn = 6.283185307179586;
        if (in_plane % row == plain_mode) return {1, 0};
        const i64 cell = first_x + in_plane / row;
        const double from_middle = (static_cast<double>(cell) + 0.5) / cells_x - 0.5;
        const double angle = -turn * skew * from_middle * static_cast<double>(in_plane % row);
        return {cos(angle), sin(angle)};
    }

    LARMOR_FN void apply(i64 mode, ComplexNumber by) const {
        const ComplexNumber old = modes[mode];
        modes[mode] = {old.real * by.real - old.imaginary * by.imaginary,
                       old.real * by.imaginary + old.imaginary * by.real};
    }
};

}  // namespace larmor::prelude
