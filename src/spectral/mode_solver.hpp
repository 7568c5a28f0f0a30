#pragma once

#include <map>
#include <set>

#include "acc/ir/solve.hpp"
#include "acc/prelude/wall_solve.hpp"
#include "spectral/block.hpp"
#include "spectral/prelude_kernel.hpp"

namespace larmor {

// Does a solve's work on a block of modes, whose rows are whole lines.
class ModeSolver {
public:
    static constexpr PreludeKernel periodic_kernel{"solve_modes", "cuda_mode_solve.hpp",
                                                   "ModeSolve"};
    static constexpr PreludeKernel wall_kernel{"solve_between_walls", "cuda_mode_solve.hpp",
                                               "WallSolve"};

    // Collective.
    ModeSolver(const Geometry& grid, const std::set<acc::SolveKind>& kinds, const Block& block,
               const Team& team);

    static std::int64_t bytes_needed(const Geometry& grid, const Block& block, bool on_gpu);

    // Sets what the next calls do.
    void choose(acc::SolveKind kind, double skew);

    void solve_block(double* modes);

    // On the host, for some lines from that of this number on. Threads may do so at once.
    void solve_lines(double* modes, std::int64_t number, std::int64_t count, int thread) const;

private:
    const double* upload(const std::vector<double>& values);
    void add_kind(acc::SolveKind kind);
    bool is_banded() const;

    Geometry grid_;
    Block block_;
    Team team_;
    std::shared_ptr<const Function> periodic_, walled_;
    std::vector<Buffer> tables_;
    Buffer scratch_;
    std::map<acc::SolveKind, prelude::WallSolve> kinds_;
    prelude::WallSolve chosen_{};
};

}  // namespace larmor
