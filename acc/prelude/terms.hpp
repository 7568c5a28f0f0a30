// Boxes of numbers that each belong to a bin, as the host's and the GPU's sweeps read them.
//
// A box has extent[0] columns, which are neighbours in memory, and extent[1] * extent[2] rows. What
// a whole column or row has in common is worked out once, by column(i) and row(inner, outer).
#pragma once

#include "acc/prelude/sheet_copy.hpp"

namespace larmor::prelude {

struct Term {
    i64 bin;
    double value;
};

// The cells of an array. An axis that is summed over has a bin stride of 0.
struct CellTerms {
    static constexpr int in_flight = 4;  // the terms that a GPU's thread loads at once

    struct Place {
        i64 cell, bin;
    };

    const void* cells;
    i64 cell_stride[3], bin_stride[3];
    i64 first_bin;
    int extent[3];
    bool single;

    LARMOR_FN Place column(int i) const { return {i, first_bin + i * bin_stride[0]}; }
    LARMOR_FN Place row(int inner, int outer) const {
        return {inner * cell_stride[1] + outer * cell_stride[2],
                inner * bin_stride[1] + outer * bin_stride[2]};
    }
};

// A sweep picks one of these first, so that its loop has no branch on the precision.
template <class Real>
struct TypedCellTerms : CellTerms {
    LARMOR_FN Term term(Place row, Place column) const {
        return {row.bin + column.bin, static_cast<const Real*>(cells)[row.cell + column.cell]};
    }
};

// A power of f(x + shift) - f(x) along one axis of a packed array, which holds whole lines.
struct IncrementTerms {
    static constexpr int in_flight = 2;

    struct Place {
        i64 cell, partner;
    };

    const double* cells;
    i64 stride[3];
    int extent[3];  // along `axis`, the cells that have a partner
    int axis, shift, length;
    int order;
    bool is_signed;

    LARMOR_FN Place along(int number, int i) const {
        const int beyond = number == axis ? i + shift : i;
        const int partner = number == axis && beyond >= length ? beyond - length : beyond;
        return {i * stride[number], partner * stride[number]};
    }
    LARMOR_FN Place column(int i) const { return along(0, i); }
    LARMOR_FN Place row(int inner, int outer) const {
        const Place a = along(1, inner), b = along(2, outer);
        return {a.cell + b.cell, a.partner + b.partner};
    }
    LARMOR_FN Term term(Place row, Place column) const {
        const double change = cells[row.partner + column.partner] - cells[row.cell + column.cell];
        double power = change;
        for (int factors = 1; factors < order; ++factors) power *= change;
        return {0, is_signed ? power : abs(power)};
    }
};

// (k / k1)^2 of the mode with this index along an axis whose lowest mode has k / k1 = `step`.
LARMOR_FN double wavenumber_squared(double step, int index, int cells) {
    const double k = step * lesser(index, cells - index);
    return k * k;
}

// From the sum of those. A mode midway goes outward, whatever the round-off in the box's sides.
LARMOR_FN i64 shell_of(double square) { return static_cast<i64>(sqrt(square) + (0.5 + 1e-9)); }

// Re(left * conj(right)) of two packed arrays of modes, by plane and shell.
struct ShellTerms {
    static constexpr int in_flight = 2;

    struct Axis {
        double step;     // 0 if it isn't transformed
        i64 bin_stride;  // the count of shells across the planes, and otherwise 0
        int first, cells;
        bool halved;
        double skew;  // under shear, what a mode along this axis adds to kx, over 2 pi / dx
    };
    struct Place {
        i64 mode, bin;
        double square;
        float weight;    // 1, 2 or 4
        double along_x;  // under shear, kx over 2 pi / dx
    };

    const ComplexNumber *left, *right;
    Axis axis[3];
    int extent[3];
    double sheared_span;  // under shear, 2 pi / dx over k1; x then has no step of its own

    // A mode of the halved axis stands for its mirror image too, unless it is that image.
    LARMOR_FN static Place along(const Axis& axis, int i) {
        const int index = axis.first + i;
        const bool mirrored = axis.halved && index != 0 && index != axis.cells - index;
        return {i, index * axis.bin_stride, wavenumber_squared(axis.step, index, axis.cells),
                mirrored ? 2.0F : 1.0F, axis.skew * index};
    }

    LARMOR_FN Place column(int i) const { return along(axis[0], i); }
    LARMOR_FN Place row(int inner, int outer) const {
        const Place a = along(axis[1], inner), b = along(axis[2], outer);
        return {(a.mode + b.mode * extent[1]) * extent[0], a.bin + b.bin, a.square + b.square,
                a.weight * b.weight, a.along_x + b.along_x};
    }
    LARMOR_FN Term term(const Place& row, const Place& column) const {
        const ComplexNumber a = left[row.mode + column.mode], b = right[row.mode + column.mode];
        double square = row.square + column.square;
        if (sheared_span != 0) {
            const double wound = row.along_x + column.along_x;
            const double k = sheared_span * (wound - floor(wound + 0.5));
            square += k * k;
        }
        return {row.bin + shell_of(square),
                double{row.weight * column.weight} * (a.real * b.real + a.imaginary * b.imaginary)};
    }
};

}  // namespace larmor::prelude
