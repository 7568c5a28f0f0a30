#pragma once

#include <array>
#include <optional>

#include "spectral/block.hpp"

namespace larmor {

// How ranks share a grid while it is Fourier transformed, one axis a stage. They stand in a table,
// and in each stage a rank has whole lines along that stage's axis. Going to the second stage
// moves data within the table's rows, and to the third within its columns.
class Pencils {
public:
    // Neither `kept_axis` nor an axis of one cell is transformed. The others go in the order
    // x, y, z, or with `y_first` y, x, z. With `gathers_kept` a last stage has whole lines along
    // the kept axis.
    Pencils(Int3 cells, std::optional<int> kept_axis, int ranks, bool y_first = false,
            bool gathers_kept = false);

    int stages() const { return stages_; }
    int axis(int stage) const { return axes_.at(stage); }
    bool transforms(int stage) const { return axis(stage) != gathered_axis_; }
    Int3 cells() const { return cells_; }

    int columns() const { return columns_; }  // rank = row * columns + column

    // The real samples that the first stage starts from.
    Block samples(int rank) const;

    // The complex numbers of a stage. Only the modes 0 .. n / 2 of the first axis are kept.
    Block modes(int stage, int rank) const;

    // The most that any rank has in any stage.
    std::int64_t most_doubles() const;

private:
    std::array<int, 3> order_in(int stage) const;

    Int3 cells_, modes_;
    std::optional<int> gathered_axis_;
    std::array<int, 3> axes_{0, 1, 2};
    int stages_ = 1;
    int rows_ = 1, columns_ = 1;
};

}  // namespace larmor
