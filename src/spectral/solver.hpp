#pragma once

#include <optional>

#include "grid/decomposition.hpp"
#include "spectral/distributed_fft.hpp"
#include "spectral/lone_transform.hpp"

namespace larmor {

// Solves for fields in place, on the device. The bits don't depend on the ranks or the threads.
// All but the static members is collective.
class Solver {
public:
    // `order` is that of the fields' axes in memory.
    Solver(const Geometry& grid, const std::set<acc::SolveKind>& kinds,
           const Decomposition& decomposition, AxisOrder order, const FftPlanner& planner,
           const Team& team);

    // The most on any rank's device, and the most that a rank sends in one solve.
    static std::int64_t bytes_needed(const Geometry& grid, const Decomposition& decomposition,
                                     bool on_gpu);
    static std::int64_t bytes_sent(const Geometry& grid, const Decomposition& decomposition);

    void solve(acc::SolveKind kind, const FieldCells& field, double time);

private:
    Geometry grid_;
    Pencils pencils_;
    Block brick_;
    SheetCopier copier_;
    std::optional<Twister> twister_;
    std::optional<LoneTransform> lone_;  // or else the next three
    std::optional<DistributedFft> fft_;
    Buffer data_, spare_;
    std::optional<ModeSolver> modes_;
};

}  // namespace larmor
