#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "acc/ir/table.hpp"

namespace larmor::acc {

// A function along one axis of the grid. Places count cells, with the first centre at 0.
class AxisTable final : public Table {
public:
    // Beyond both ends, for stencils and ghost cells.
    static constexpr std::int64_t margin = 48;

    // `function` is asked at every centre and face.
    AxisTable(std::int64_t cells, const std::function<double(double)>& function);
    // Of a value for each cell. The first and the last go on beyond the ends.
    explicit AxisTable(const std::vector<double>& by_cell);

    // Exact at centres and faces, interpolated between them, and constant beyond the margin.
    double at(double place) const override;
    std::uint64_t digest() const override;

private:
    std::vector<double> values_;  // half a cell apart
};

using SharedAxisTable = std::shared_ptr<const AxisTable>;

// The coordinate of a stretched axis, its derivative by the place, and the second derivative over
// the first.
struct AxisMapping {
    SharedAxisTable position, width, bend;
};

}  // namespace larmor::acc
