#pragma once

#include <vector>

#include "device/line_fft.hpp"
#include "spectral/field_cells.hpp"
#include "spectral/mode_solver.hpp"
#include "spectral/pencils.hpp"
#include "spectral/twister.hpp"

namespace larmor {

// A solve's way to the modes and back, for a lone CPU rank and three stages. It does what
// DistributedFft would, to the same bits, but on pieces that stay in the cache: two stages on each
// plane, and the third with the solve on a few lines at a time.
class LoneTransform {
public:
    LoneTransform(const Pencils& pencils, const Team& team);

    // The order in which it numbers the lines.
    static Block lines_of(const Pencils& pencils);

    // Without a twister the turn has no effect.
    void run(const FieldCells& field, const ModeSolver& solver, const Twister* twister,
             Twister::Turn turn);

private:
    static constexpr std::int64_t batch = 8;

    struct Workspace {
        Buffer one, other;
    };

    void set_twist(const Twister* twister, Twister::Turn turn);
    void twist(double* modes) const;
    void transpose(const double* from, double* to, bool backwards) const;
    Block samples_in(std::int64_t plane) const;
    void solve_batch(std::int64_t first, const ModeSolver& solver, int thread) const;

    Pencils pencils_;
    int threads_;
    Int3 modes_;  // along the stages' axes, in their order
    std::array<std::unique_ptr<LineFft>, 3> forward_, inverse_;
    Buffer all_modes_;
    std::vector<Workspace> workspaces_;
    std::vector<prelude::ComplexNumber> factors_;
};

}  // namespace larmor
