#include "spectral/solver.hpp"

#include "comm/together.hpp"

namespace larmor {
namespace {

Pencils pencils_of_solves(const Geometry& grid, const Decomposition& decomposition) {
    return {grid.cells, acc::walled_axis(grid), decomposition.ranks(), grid.slides(),
            /*gathers_kept=*/true};
}

bool works_alone(const Pencils& pencils, const Decomposition& decomposition, bool on_gpu) {
    return !on_gpu && decomposition.ranks() == 1 && pencils.stages() == 3;
}

std::int64_t bytes_of_an_array(const Pencils& pencils, const Decomposition& decomposition) {
    return 8 * std::max(decomposition.largest_extent().product(), pencils.most_doubles());
}

}  // namespace

Solver::Solver(const Geometry& grid, const std::set<acc::SolveKind>& kinds,
               const Decomposition& decomposition, AxisOrder order, const FftPlanner& planner,
               const Team& team)
    : grid_(grid),
      pencils_(pencils_of_solves(grid, decomposition)),
      brick_{decomposition.box_of(team.ranks.rank()), order.axes},
      copier_(team) {
    if (grid.slides()) twister_.emplace(pencils_, team);
    if (works_alone(pencils_, decomposition, team.gpu.has_value())) {
        lone_.emplace(pencils_, team);
        modes_.emplace(grid, kinds, LoneTransform::lines_of(pencils_), team);
        return;
    }
    const auto bricks = [&](int rank) { return Block{decomposition.box_of(rank), order.axes}; };
    fft_.emplace(pencils_, bricks, planner, team, DistributedFft::Directions::both);
    together(team.ranks, [&] {
        for (Buffer* array : {&data_, &spare_})
            *array = team.allocate(bytes_of_an_array(pencils_, decomposition), Memory::device);
    });
    modes_.emplace(grid, kinds, fft_->modes(), team);
}

std::int64_t Solver::bytes_needed(const Geometry& grid, const Decomposition& decomposition,
                                  bool on_gpu) {
    const Pencils pencils = pencils_of_solves(grid, decomposition);
    const Block lines = pencils.modes(pencils.stages() - 1, decomposition.ranks() - 1);
    return (works_alone(pencils, decomposition, on_gpu) ? 1 : 2) *
               bytes_of_an_array(pencils, decomposition) +
           ModeSolver::bytes_needed(grid, lines, on_gpu);
}

// The last rank's pencils are never the smaller. What it sends back is what it was sent.
std::int64_t Solver::bytes_sent(const Geometry& grid, const Decomposition& decomposition) {
    const Pencils pencils = pencils_of_solves(grid, decomposition);
    const int rank = decomposition.ranks() - 1;
    const auto both_ways = [](const Block& from, const Block& to) {
        return 8 * (from.doubles() + to.doubles() -
                    std::int64_t{2} * from.width * intersection(from.box, to.box).cells());
    };
    std::int64_t bytes = both_ways({decomposition.box_of(rank)}, pencils.samples(rank));
    for (int stage = 1; stage < pencils.stages(); ++stage)
        bytes += both_ways(pencils.modes(stage - 1, rank), pencils.modes(stage, rank));
    return bytes;
}

void Solver::solve(acc::SolveKind kind, const FieldCells& field, double time) {
    const bool has_differences =
        kind == acc::SolveKind::div_grad || kind == acc::SolveKind::sheared_difference;
    Twister::Turn turn{.skew = grid_.slides() ? grid_.shear_offset(time) / grid_.size[1] : 0,
                       .spares_highest = has_differences};
    ModeSolver& modes = modes_.value();
    modes.choose(kind, turn.skew);
    if (lone_) return lone_->run(field, modes, twister_ ? &*twister_ : nullptr, turn);

    const auto twist = [&](double* first_stage) {
        if (twister_) twister_->twist(first_stage, turn);
    };
    auto *data = reinterpret_cast<double*>(data_.get()),
         *spare = reinterpret_cast<double*>(spare_.get());
    copier_.copy(field.read_as(), std::array{field.packing(data, brick_)});
    fft_.value().forward(data, spare, twist);
    modes.solve_block(data);
    turn.undoes = true;
    fft_.value().inverse(data, spare, twist);
    copier_.copy(field.written_as(), std::array{field.unpacking(data, brick_)});
}

}  // namespace larmor
