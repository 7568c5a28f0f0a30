#include "spectral/mode_solver.hpp"

#include <algorithm>
#include <cstring>
#include <numbers>

#include "base/threads.hpp"
#include "comm/together.hpp"
#include "spectral/wall_matrix.hpp"

namespace larmor {
namespace {

using Level = prelude::WallSolve::Level;
using ModeWork = prelude::ModeSolve::Kind;

constexpr int host_lanes = 4;
constexpr std::int64_t lines_in_a_share = 32;
constexpr std::int64_t most_gpu_workers = 1 << 15;

std::int64_t scratch_of_a_line(const Geometry& grid, const Block& block) {
    return acc::walled_axis(grid) ? (block.row_length() + 2) * (grid.order + 2) : 0;
}

std::vector<double> wave_numbers(const Geometry& grid, int axis, bool are_exact) {
    const std::int64_t cells = grid.cells[axis];
    const std::vector<double> weights = acc::first_difference_weights(grid.order);
    std::vector<double> waves(cells);
    for (std::int64_t mode = 1; mode < cells; ++mode) {
        const auto turns = static_cast<double>(2 * mode > cells ? mode - cells : mode);
        const double angle = 2 * std::numbers::pi * turns / static_cast<double>(cells);
        double sum = 0;
        for (int m = 1; const double weight : weights)
            sum += 2 * weight * prelude::sin(m++ * angle);
        // A difference doesn't see the shortest wave at all.
        waves[mode] = (are_exact ? angle : 2 * mode == cells ? 0 : sum) / grid.spacing(axis);
    }
    return waves;
}

Level level_of(acc::SolveKind kind) {
    switch (kind) {
        case acc::SolveKind::laplace: return Level::vacuum;
        case acc::SolveKind::laplace_neumann: return Level::neumann;
        case acc::SolveKind::div_grad: return Level::pinned;
        default: return Level::as_solved;
    }
}

}  // namespace

ModeSolver::ModeSolver(const Geometry& grid, const std::set<acc::SolveKind>& kinds,
                       const Block& block, const Team& team)
    : grid_(grid),
      block_(block),
      team_(team),
      periodic_(periodic_kernel.load(team)),
      walled_(acc::walled_axis(grid) ? wall_kernel.load(team) : nullptr) {
    together(team.ranks, [&] {
        const std::int64_t bytes = team.gpu ? bytes_needed(grid, block, true)
                                            : team.threads * bytes_needed(grid, block, false);
        if (bytes > 0) scratch_ = team.allocate(bytes, Memory::device);
        for (const acc::SolveKind kind : kinds) add_kind(kind);
    });
}

std::int64_t ModeSolver::bytes_needed(const Geometry& grid, const Block& block, bool on_gpu) {
    return 8 * scratch_of_a_line(grid, block) *
           (on_gpu ? std::min(block.rows(), most_gpu_workers) : host_lanes);
}

const double* ModeSolver::upload(const std::vector<double>& values) {
    const std::int64_t bytes = 8 * std::ssize(values);
    const Buffer staged = team_.allocate(bytes, Memory::host);
    std::memcpy(staged.get(), values.data(), bytes);
    team_.copy(tables_.emplace_back(team_.allocate(bytes, Memory::device)).get(), staged.get(),
               bytes);
    team_.wait();
    return reinterpret_cast<const double*>(tables_.back().get());
}

void ModeSolver::add_kind(acc::SolveKind kind) {
    const ModeWork work = kind == acc::SolveKind::div_grad ? ModeWork::invert_differences
                          : kind == acc::SolveKind::sheared_difference
                              ? ModeWork::difference_along_x
                              : ModeWork::invert_exactly;
    const auto [along, second, third] = block_.order;
    prelude::WallSolve& solve = kinds_[kind];
    solve.modes = {.axes = {along, second, third},
                   .first = {static_cast<int>(block_.box.begin[second]),
                             static_cast<int>(block_.box.begin[third])},
                   .across = static_cast<int>(block_.box.extent()[second]),
                   .length = static_cast<int>(block_.row_length()),
                   .lines = block_.rows(),
                   .kind = work,
                   .scale = 1,
                   .cells_x = static_cast<int>(grid_.cells.x),
                   .cells_y = static_cast<int>(grid_.cells.y),
                   .spacing_x = grid_.spacing(0)};
    std::ranges::copy(acc::first_difference_weights(grid_.order), solve.modes.weights);
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid_.periodic.at(axis)) continue;
        solve.modes.waves[axis] =
            upload(wave_numbers(grid_, axis, work == ModeWork::invert_exactly));
        solve.modes.scale /= static_cast<double>(grid_.cells[axis]);
    }
    if (!acc::walled_axis(grid_) || work == ModeWork::difference_along_x) return;

    const WallMatrix walls(grid_, kind);
    solve.matrix = upload(walls.matrix);
    solve.level_matrix = upload(walls.level_matrix);
    solve.shares = upload(walls.shares);
    solve.heights = upload(walls.heights);
    solve.depth = grid_.size.at(along);
    solve.decay = kind == acc::SolveKind::laplace ? 1 : 0;
    solve.band = grid_.order;
    solve.level = level_of(kind);
    solve.scratch = reinterpret_cast<double*>(scratch_.get());
    solve.workers = std::min(block_.rows(), most_gpu_workers);
}

void ModeSolver::choose(acc::SolveKind kind, double skew) {
    chosen_ = kinds_.at(kind);
    chosen_.modes.skew = skew;
}

bool ModeSolver::is_banded() const { return chosen_.matrix != nullptr; }

void ModeSolver::solve_block(double* modes) {
    const std::int64_t lines = block_.rows();
    if (lines == 0) return;
    if (!team_.gpu) {
        parallel_for(team_.threads, divide_up(lines, lines_in_a_share),
                     [&](std::int64_t share, int thread) {
                         const std::int64_t first = share * lines_in_a_share;
                         solve_lines(modes + 2 * first * block_.row_length(), first,
                                     std::min(lines_in_a_share, lines - first), thread);
                     });
        return;
    }
    constexpr Int3 threads = PreludeKernel::threads;
    chosen_.modes.modes = reinterpret_cast<prelude::ComplexNumber*>(modes);
    if (is_banded()) {
        team_.gpu->stream->launch(*walled_,
                                  {{divide_up(chosen_.workers, threads.product()), 1, 1}, threads},
                                  std::as_bytes(std::span(&chosen_, 1)));
    } else {
        team_.gpu->stream->launch(*periodic_, {{divide_up(lines, threads.y), 1, 1}, threads},
                                  std::as_bytes(std::span(&chosen_.modes, 1)));
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written as complex numbers
void ModeSolver::solve_lines(double* modes, std::int64_t number, std::int64_t count,
                             int thread) const {
    const prelude::ModeSolve solve =
        chosen_.modes;  // a copy, which no store can be taken to change
    auto* const first = reinterpret_cast<prelude::ComplexNumber*>(modes);
    if (is_banded()) {
        double* const scratch =
            chosen_.scratch + std::int64_t{thread} * host_lanes * scratch_of_a_line(grid_, block_);
        for (std::int64_t line = 0; line < count; line += host_lanes) {
            prelude::solve_between_walls<host_lanes>(
                chosen_, first + line * solve.length, number + line,
                static_cast<int>(std::min<std::int64_t>(host_lanes, count - line)), scratch,
                host_lanes);
        }
        return;
    }
    for (std::int64_t line = 0; line < count; ++line) {
        const prelude::ModeSolve::Line shared = solve.line(number + line);
        for (int i = 0; i < solve.length; ++i)
            solve.apply(shared, i, first[line * solve.length + i]);
    }
}

}  // namespace larmor
