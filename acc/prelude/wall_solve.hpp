// Solves for each horizontal mode along the axis that has walls, where it is a banded system.
#pragma once

#include "acc/prelude/mode_solve.hpp"
#include "acc/prelude/unroll.hpp"

namespace larmor::prelude {

// The unknowns are the value on the low wall, those in the cells, and that on the high wall.
struct WallSolve {
    // A line without a horizontal wave number has too few conditions, or too many.
    enum class Level {
        as_solved,
        vacuum,   // equal and opposite gradients, and the constant of the Green's function
        neumann,  // for the source less its mean, with zero mean
        pinned,   // the same, and its gradients need no mending
    };

    ModeSolve modes;
    const double* matrix;            // by row, 2 band + 1 entries with the diagonal in the middle
    const double* level_matrix;      // the same, for such a line
    const double *shares, *heights;  // of each cell: in a mean, and above the middle
    double depth;                    // from wall to wall
    double decay;                    // 1 if each mode decays beyond the walls, and else 0
    int band;
    Level level;
    double* scratch;  // for each worker, band + 2 numbers a row
    i64 workers;
};

// Gaussian elimination without pivoting, on several lines at once.
template <int Band, int Lanes>
class BandedLines {
public:
    // An entry's lanes are together in `scratch`, and the entries are `stride` apart.
    LARMOR_FN BandedLines(const WallSolve& solve, double* scratch, i64 stride)
        : solve_(solve), rows_(solve.modes.length + 2), scratch_(scratch), stride_(stride) {}

    LARMOR_FN void eliminate(const double* matrix, const double (&squares)[Lanes],
                             ComplexNumber* const (&lines)[Lanes]) const {
        for (int row = 0; row < rows_; ++row) {
            double entries[2 * Band + 3][Lanes];
            fill(entries, matrix + i64{row} * (2 * Band + 1), row, squares, lines);
            subtract_earlier(entries, row);
            double inverse[Lanes];
            for (int lane = 0; lane < Lanes; ++lane) inverse[lane] = 1 / entries[Band][lane];
            for (int j = 0; j < Band + 2; ++j) {
                for (int lane = 0; lane < Lanes; ++lane)
                    kept(row, j)[lane] = entries[Band + 1 + j][lane] * inverse[lane];
            }
        }
        for (int row = rows_ - 2; row >= 0; --row) substitute(row);
    }

    LARMOR_FN void store(int lane, ComplexNumber* line) const {
        for (int row = 1; row + 1 < rows_; ++row)
            line[row - 1] = {kept(row, Band)[lane], kept(row, Band + 1)[lane]};
    }

private:
    using Entries = double[2 * Band + 3][Lanes];  // the last two are the right side

    // A finished row: its entries after the diagonal, which is 1, and its right side.
    LARMOR_FN double* kept(int row, int entry) const {
        return scratch_ + (i64{row} * (Band + 2) + entry) * stride_;
    }

    LARMOR_FN void fill(Entries& entries, const double* given, int row,
                        const double (&squares)[Lanes],
                        ComplexNumber* const (&lines)[Lanes]) const {
        const bool is_wall = row == 0 || row + 1 == rows_;
        for (int j = 0; j <= 2 * Band; ++j) {
            for (int lane = 0; lane < Lanes; ++lane) entries[j][lane] = given[j];
        }
        for (int lane = 0; lane < Lanes; ++lane) {
            entries[Band][lane] += is_wall ? solve_.decay * sqrt(squares[lane]) : -squares[lane];
            const ComplexNumber source = is_wall ? ComplexNumber{} : lines[lane][row - 1];
            entries[2 * Band + 1][lane] = solve_.modes.scale * source.real;
            entries[2 * Band + 2][lane] = solve_.modes.scale * source.imaginary;
        }
    }

    LARMOR_FN void subtract_earlier(Entries& entries, int row) const {
        LARMOR_UNROLL
        for (int j = 0; j < Band; ++j) {
            if (row - Band + j < 0) continue;
            LARMOR_UNROLL
            for (int k = 0; k < Band + 2; ++k) {
                const double* above = kept(row - Band + j, k);
                double* target = entries[k < Band ? j + 1 + k : Band + 1 + k];
                for (int lane = 0; lane < Lanes; ++lane)
                    target[lane] -= entries[j][lane] * above[lane];
            }
        }
    }

    LARMOR_FN void substitute(int row) const {
        for (int part = Band; part < Band + 2; ++part) {
            double value[Lanes];
            for (int lane = 0; lane < Lanes; ++lane) value[lane] = kept(row, part)[lane];
            for (int j = lesser(Band, rows_ - 1 - row); j > 0; --j) {
                for (int lane = 0; lane < Lanes; ++lane)
                    value[lane] -= kept(row, j - 1)[lane] * kept(row + j, part)[lane];
            }
            for (int lane = 0; lane < Lanes; ++lane) kept(row, part)[lane] = value[lane];
        }
    }

    const WallSolve& solve_;
    int rows_;
    double* scratch_;
    i64 stride_;
};

// Such a line is real, but for round-off.
LARMOR_FN void remove_mean(const WallSolve& solve, ComplexNumber* line) {
    double mean = 0;
    for (int i = 0; i < solve.modes.length; ++i) mean += solve.shares[i] * line[i].real;
    for (int i = 0; i < solve.modes.length; ++i) line[i] = {line[i].real - mean, 0};
}

// Adds a straight line to a solution that is zero on both walls.
LARMOR_FN void balance_gradients(const WallSolve& solve, ComplexNumber* line) {
    const int cells = solve.modes.length, band = solve.band;
    const double *low_row = solve.matrix + band,
                 *high_row = low_row + i64{cells + 1} * (2 * band + 1);
    double low = 0, high = 0;  // outwards
    for (int j = 1; j <= band; ++j)
        low += low_row[j] * line[j - 1].real, high += high_row[-j] * line[cells - j].real;
    for (int i = 0; i < cells; ++i)
        line[i].real += (low - high) / 2 * solve.heights[i] + (low + high) / 4 * solve.depth;
}

template <int Band>
LARMOR_RARE_FN void solve_level_line(const WallSolve& solve, ComplexNumber* line, double* scratch,
                                     i64 stride) {
    using Level = WallSolve::Level;
    const bool floats = solve.level == Level::neumann || solve.level == Level::pinned;
    if (floats) remove_mean(solve, line);
    const BandedLines<Band, 1> system(solve, scratch, stride);
    system.eliminate(solve.level_matrix, {0.0}, {line});
    system.store(0, line);
    if (solve.level == Level::vacuum || solve.level == Level::neumann)
        balance_gradients(solve, line);
    if (floats) remove_mean(solve, line);
}

// Solves `count` lines, at most one in each lane. They start at `modes`, with that of this number.
template <int Band, int Lanes>
LARMOR_CALLED_FN void solve_lines_in_lanes(const WallSolve& solve, ComplexNumber* modes, i64 number,
                                           int count, double* scratch, i64 stride) {
    double squares[Lanes];
    bool is_level[Lanes];
    ComplexNumber* lines[Lanes];
    for (int lane = 0; lane < Lanes; ++lane) {
        const int own = lesser(lane, count - 1);
        const ModeSolve::Line line = solve.modes.line(number + own);
        const double square = line.kx * line.kx + line.rest;
        is_level[lane] = square == 0;
        squares[lane] = is_level[lane] ? 1 : square;
        lines[lane] = modes + i64{own} * solve.modes.length;
    }
    const BandedLines<Band, Lanes> system(solve, scratch, stride);
    system.eliminate(solve.matrix, squares, lines);
    for (int lane = 0; lane < count; ++lane) {
        if (!is_level[lane]) system.store(lane, lines[lane]);
    }
    for (int lane = 0; lane < count; ++lane) {
        if (is_level[lane]) solve_level_line<Band>(solve, lines[lane], scratch, stride);
    }
}

template <int Lanes>
LARMOR_FN void solve_between_walls(const WallSolve& solve, ComplexNumber* modes, i64 number,
                                   int count, double* scratch, i64 stride) {
    switch (solve.band) {
        case 2: return solve_lines_in_lanes<2, Lanes>(solve, modes, number, count, scratch, stride);
        case 4: return solve_lines_in_lanes<4, Lanes>(solve, modes, number, count, scratch, stride);
        case 6: return solve_lines_in_lanes<6, Lanes>(solve, modes, number, count, scratch, stride);
        default:
            return solve_lines_in_lanes<8, Lanes>(solve, modes, number, count, scratch, stride);
    }
}

}  // namespace larmor::prelude
