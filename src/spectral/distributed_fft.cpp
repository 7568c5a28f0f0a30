#include "spectral/distributed_fft.hpp"

#include <algorithm>
#include <stdexcept>

#include "comm/together.hpp"

namespace larmor {
namespace {

// Within this rank's row of the table for the second stage, and within its column for the third.
Redistribution turn_pencils(const Pencils& pencils, int stage, Team team,
                            const SheetCopier& copier) {
    const int column = team.ranks.rank() % pencils.columns();
    const int first = stage == 1 ? team.ranks.rank() - column : column;
    const int stride = stage == 1 ? 1 : pencils.columns();
    team.ranks = team.ranks.split(first);
    return {std::move(team), copier,
            [&](int member) { return pencils.modes(stage - 1, first + member * stride); },
            [&](int member) { return pencils.modes(stage, first + member * stride); }};
}

}  // namespace

DistributedFft::DistributedFft(const Pencils& pencils, const Redistribution::Sharing& samples,
                               const FftPlanner& planner, const Team& team, Directions directions) {
    const SheetCopier copier(team);
    const auto first_lines = [&](int rank) { return pencils.samples(rank); };
    for (int stage = 0; stage < pencils.stages(); ++stage) {
        modes_ = pencils.modes(stage, team.ranks.rank());
        Lines lines{pencils.cells()[pencils.axis(stage)], modes_.rows(), stage == 0};
        const auto plan = [&] {
            return pencils.transforms(stage) ? together(team.ranks, [&] { return planner(lines); })
                                             : nullptr;
        };
        forward_.push_back({stage == 0 ? Redistribution(team, copier, samples, first_lines)
                                       : turn_pencils(pencils, stage, team, copier),
                            plan()});
        const Redistribution& move = forward_.back().move;
        staging_doubles_ = std::max(staging_doubles_, move.staging_doubles());
        if (directions == Directions::forward) continue;
        lines.inverse = true;
        inverse_.insert(inverse_.begin(), {move.reversed(), plan()});
    }
    together(team.ranks, [&] {
        if (staging_doubles_ > 0) staging_ = team.allocate(8 * staging_doubles_, Memory::host);
    });
}

void DistributedFft::forward(double*& data, double*& spare,
                             const std::function<void(double*)>& after_first_axis) {
    for (const Stage& stage : forward_) {
        stage.move.run(data, spare, staging());
        stage.transform_lines(data, spare);
        if (after_first_axis && &stage == &forward_.front()) after_first_axis(data);
    }
}

void DistributedFft::inverse(double*& data, double*& spare,
                             const std::function<void(double*)>& before_first_axis) {
    if (inverse_.empty()) throw std::logic_error("the inverse transform was not planned");
    for (const Stage& stage : inverse_) {
        if (before_first_axis && &stage == &inverse_.back()) before_first_axis(data);
        stage.transform_lines(data, spare);
        stage.move.run(data, spare, staging());
    }
}

void DistributedFft::Stage::transform_lines(double*& data, double*& spare) const {
    if (!transform) return;
    transform->run(data, spare);
    std::swap(data, spare);
}

std::span<double> DistributedFft::staging() const {
    return {reinterpret_cast<double*>(staging_.get()), static_cast<std::size_t>(staging_doubles_)};
}

}  // namespace larmor
