// What a solve does to the Fourier modes of a field: see acc/ir/solve.hpp.
#pragma once

#include "acc/prelude/sheet_copy.hpp"
#include "acc/prelude/trigonometric.hpp"

namespace larmor::prelude {

struct ModeSolve {
    enum class Kind { invert_exactly, invert_differences, difference_along_x };

    // What all modes of a line share.
    struct Line {
        int x, y;     // its place along those axes, unless it runs along one
        double kx;    // likewise
        double rest;  // the squares of its wave numbers along y and z
    };

    ComplexNumber* modes;    // in whole lines, one after another
    const double* waves[3];  // along each axis, by mode: k, or what a first difference makes of it
    int axes[3];             // that of the lines, and then those that count them
    int first[2], across;    // where the lines start along those two, and how many along the first
    int length;
    i64 lines;
    Kind kind;
    double scale;  // undoes the transforms' factor

    // Under shear, the mode labelled (kx, ky) has the wave number kx + ky offset / Lx along x.
    double skew;  // offset / Ly
    int cells_x, cells_y;
    double spacing_x;
    double weights[4];  // of the first difference

    LARMOR_FN bool is_skewed(int y) const {
        return skew != 0 && y != 0 && (kind == Kind::invert_exactly || 2 * y != cells_y);
    }

    LARMOR_FN double wave_along_x(int x, int y) const {
        if (!is_skewed(y)) return waves[0][x];
        const double angle =
            6.283185307179586 / cells_x * ((2 * x > cells_x ? x - cells_x : x) + skew * y);
        if (kind == Kind::invert_exactly) return angle / spacing_x;
        const double twice_cosine = 2 * cos(angle);
        double sum = 0, sine = sin(angle), before = 0;
        for (const double weight : weights) {
            sum += weight * sine;
            const double next = twice_cosine * sine - before;
            before = sine, sine = next;
        }
        return 2 * sum / spacing_x;
    }

    LARMOR_FN Line line(i64 number) const {
        const int place[2] = {first[0] + static_cast<int>(number % across),
                              first[1] + static_cast<int>(number / across)};
        Line found{};
        for (int i = 0; i < 2; ++i) {
            const int axis = axes[i + 1];
            if (axis == 0) found.x = place[i];
            if (axis == 1) found.y = place[i];
            if (axis != 0) found.rest += waves[axis][place[i]] * waves[axis][place[i]];
        }
        if (axes[0] != 0) found.kx = wave_along_x(found.x, found.y);
        return found;
    }

    // For lines along a periodic axis, and for the difference along x on any.
    LARMOR_FN void apply(const Line& line, int along, ComplexNumber& mode) const {
        const bool is_along_x = axes[0] == 0;
        const double kx = is_along_x ? wave_along_x(along, line.y) : line.kx;
        if (kind == Kind::difference_along_x) {
            mode = {-scale * kx * mode.imaginary, scale * kx * mode.real};
            return;
        }
        const double k = is_along_x ? 0 : waves[axes[0]][along], rest = line.rest + k * k;
        const double square = kx * kx + rest;
        double factor = square > 0 ? -scale / square : 0;
        // The highest kx stands for both signs, which shear sets apart.
        if (2 * (is_along_x ? along : line.x) == cells_x && kind == Kind::invert_exactly &&
            is_skewed(line.y) && 2 * line.y != cells_y) {
            const double other = kx - 6.283185307179586 / spacing_x;
            factor = (factor - scale / (other * other + rest)) / 2;
        }
        mode = {factor * mode.real, factor * mode.imaginary};
    }
};

}  // namespace larmor::prelude
