#include "spectral/pencils.hpp"

#include <algorithm>
#include <limits>

namespace larmor {

Pencils::Pencils(Int3 cells, std::optional<int> kept_axis, int ranks, bool y_first,
                 bool gathers_kept)
    : cells_(cells), modes_(cells), gathered_axis_(gathers_kept ? kept_axis : std::nullopt) {
    const auto lateness = [&](int axis) {
        return axis == kept_axis ? 2 : cells[axis] == 1 ? 1 : 0;
    };
    if (y_first) axes_ = {1, 0, 2};
    std::ranges::stable_sort(axes_, {}, lateness);
    stages_ = std::max(1, static_cast<int>(std::ranges::count(axes_, 0, lateness)));
    if (gathered_axis_) std::swap(axes_.at(stages_++), axes_[2]);
    modes_[axes_[0]] = cells[axes_[0]] / 2 + 1;

    // Of equally even tables the one with the fewest columns wins: with one, a stage sends nothing.
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    int best = 1;
    for (columns_ = 1; columns_ <= ranks; ++columns_) {
        if (ranks % columns_ != 0) continue;
        rows_ = ranks / columns_;
        if (most_doubles() < least) least = most_doubles(), best = columns_;
    }
    columns_ = best;
    rows_ = ranks / best;
}

// The lines, then the axis that is cut among a row's ranks, then the one cut among the rows.
std::array<int, 3> Pencils::order_in(int stage) const {
    return {axes_.at(stage), axes_[stage == 0 ? 1 : 0], axes_[stage == 2 ? 1 : 2]};
}

Block Pencils::samples(int rank) const {
    Block block = modes(0, rank);
    block.box.end[axes_[0]] = cells_[axes_[0]];
    block.width = 1;
    return block;
}

Block Pencils::modes(int stage, int rank) const {
    Block block{.box = {{}, modes_}, .order = order_in(stage), .width = 2};
    const auto cut = [&](int axis, int part, int parts) {
        block.box.begin[axis] = modes_[axis] * part / parts;
        block.box.end[axis] = modes_[axis] * (part + 1) / parts;
    };
    cut(block.order[1], rank % columns_, columns_);
    cut(block.order[2], rank / columns_, rows_);
    return block;
}

// The last part of a cut is never the smaller.
std::int64_t Pencils::most_doubles() const {
    std::int64_t most = 0;
    for (int stage = 0; stage < stages_; ++stage) {
        most = std::max(most, modes(stage, rows_ * columns_ - 1).doubles());
    }
    return most;
}

}  // namespace larmor
