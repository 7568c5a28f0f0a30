// A function that is given by the rows of a table, for the host and for kernels.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

// Straight between the rows, and on past the first and the last, where stencils and ghost cells
// ask.
struct TableRows {
    const double *knots, *values;  // the knots rise
    int count;
    bool gives_slope;

    LARMOR_FN double at(double x) const {
        int row = 0;
        for (int left = count - 1; left > 1; left -= left / 2)
            row += knots[row + left / 2] <= x ? left / 2 : 0;
        const double slope = (values[row + 1] - values[row]) / (knots[row + 1] - knots[row]);
        if (gives_slope) return slope;
        return x == knots[row + 1] ? values[row + 1] : fma(slope, x - knots[row], values[row]);
    }

    LARMOR_FN float at(float x) const { return static_cast<float>(at(double{x})); }

    template <class Lanes>
    LARMOR_FN Lanes at(Lanes x) const {
        for (unsigned lane = 0; lane < sizeof(x) / sizeof(x[0]); ++lane) x[lane] = at(x[lane]);
        return x;
    }
};

}  // namespace larmor::prelude
