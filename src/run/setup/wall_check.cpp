#include "run/setup/wall_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "acc/ir/divergence_free.hpp"
#include "acc/ir/evaluate.hpp"
#include "acc/ir/poles.hpp"
#include "comm/together.hpp"
#include "run/setup/values.hpp"

namespace larmor {
namespace {

// Of a field's largest value. A face may be changed by less, as where a Gaussian's tail meets a
// wall.
constexpr double least_refused_change = 1e-6;
constexpr double least_noted_jump = 1e-2;

// A jump stands out from noise and from a steep slope by this many differences between neighbours.
constexpr double jump_in_differences = 4;

// The state but for its time means, which have no ghost cells. These fields come first.
acc::FieldId declared_fields(const acc::Equations& equations) {
    return static_cast<acc::FieldId>(std::ranges::count_if(
        equations.fields,
        [](const acc::Field& field) { return !field.is_aux() && !field.is_time_mean; }));
}

// A rank's cells next to one wall. What lies on other ranks reads as NaN, which no maximum takes.
class WallSlab {
public:
    WallSlab(const acc::Equations& equations, acc::Side side, FieldStore& state, double time,
             double dt)
        : equations_(equations), side_(side), state_(state), time_(time), dt_(dt) {
        constexpr std::int64_t depth = 3;
        box_ = state.owned();
        const int axis = side.axis;
        if (side.sign < 0) box_.end[axis] = std::min(box_.end[axis], depth);
        if (side.sign > 0) box_.begin[axis] = std::max(box_.begin[axis], index_of(1 - depth));
    }

    // Visits this rank's cells that touch the wall.
    template <class Visit>
    void for_each_cell(const Visit& visit) const {
        if (index_of(0) < box_.begin[side_.axis] || index_of(0) >= box_.end[side_.axis]) return;
        const int first = (side_.axis + 1) % 3, second = (side_.axis + 2) % 3;
        Int3 cell;
        cell[side_.axis] = index_of(0);
        for (cell[second] = box_.begin[second]; cell[second] < box_.end[second]; ++cell[second]) {
            for (cell[first] = box_.begin[first]; cell[first] < box_.end[first]; ++cell[first]) {
                visit(cell);
            }
        }
    }

    double value(acc::FieldId id, Int3 cell) {
        const acc::Field& field = equations_.fields[id];
        if (field.shape.face_axis == side_.axis && side_.sign > 0 &&
            cell[side_.axis] == index_of(1)) {
            return value(field.upper.value(), cell + side_.outwards(-1));
        }
        if (min_each(max_each(cell, box_.begin), box_.end - Int3::all(1)) != cell) {
            return std::numeric_limits<double>::quiet_NaN();
        }
        std::vector<double>& values = values_[id];
        if (values.empty()) values = read_box(state_, id, box_);
        const Int3 local = cell - box_.begin, extent = box_.extent();
        return values[local.x + extent.x * (local.y + extent.y * local.z)];
    }

    double value(const acc::Evaluator& expression, Int3 cell) {
        const auto leaf_value = [&](acc::NodeId, const acc::Node& leaf) {
            if (leaf.op == acc::Op::load) return value(leaf.id, cell + leaf.offset);
            if (leaf.op == acc::Op::index)
                return static_cast<double>((cell + leaf.offset)[leaf.id]);
            return leaf.id == acc::time_scalar ? time_ : dt_;
        };
        return expression(leaf_value).front();
    }

private:
    std::int64_t index_of(std::int64_t layer) const {
        return side_.index_of(layer, equations_.geometry.cells);
    }

    const acc::Equations& equations_;
    acc::Side side_;
    FieldStore& state_;
    double time_, dt_;
    Box box_;
    std::map<acc::FieldId, std::vector<double>> values_;
};

class WallChecker {
public:
    WallChecker(const acc::Equations& equations, FieldStore& state, const Communicator& ranks,
                Log& log)
        : equations_(equations), state_(state), ranks_(ranks), log_(log) {}

    void check_face(const acc::Wall& wall, WallSlab& slab, acc::FieldId id, acc::NodeId image) {
        const acc::Evaluator image_of(equations_.graph, {&image, 1});
        const double change = largest_on(slab, [&](Int3 cell) {
            const Int3 face = cell + wall.side.outwards(wall.side.sign > 0 ? 1 : 0);
            return (slab.value(image_of, face) - slab.value(id, face)) / 2;
        });
        if (change == 0) return;
        const double size = largest_value(id);
        if (change <= round_off() * size) return;
        const std::string finding =
            fmt::format("the wall {} would change the initial {} on its own face, by up to {:.3g}",
                        wall.side.name(), equations_.fields[id].name, change);
        together(ranks_, [&] {
            if (change <= least_refused_change * size || !acc::keeps_divergence(equations_, id))
                return;
            throw InputError(
                wall.place,
                fmt::format("{}, and the divergence of {} that this makes would never leave; give "
                            "an initial value that fits the wall, or choose another condition",
                            finding, equations_.fields[id].group.value().name));
        });
        log_.warn(finding);
    }

    // The field is extrapolated to the wall from inside, and from its ghost cells.
    void check_jump(const acc::Wall& wall, WallSlab& slab, acc::FieldId id) {
        const acc::Evaluator first(equations_.graph, {&wall.layers[0].at(id), 1});
        const acc::Evaluator second(equations_.graph, {&wall.layers[1].at(id), 1});
        const auto in_layer = [&](Int3 cell, int layer) {
            const Int3 moved = cell + wall.side.outwards(layer);
            return layer < 1 ? slab.value(id, moved)
                             : slab.value(layer == 1 ? first : second, moved);
        };
        const double jump = largest_on(slab, [&](Int3 cell) {
            return 1.5 * (in_layer(cell, 1) - in_layer(cell, 0)) -
                   0.5 * (in_layer(cell, 2) - in_layer(cell, -1));
        });
        if (jump == 0) return;
        const double difference = largest_on(slab, [&](Int3 cell) {
            return std::fmax(std::abs(in_layer(cell, 0) - in_layer(cell, -1)),
                             std::abs(in_layer(cell, 2) - in_layer(cell, 1)));
        });
        if (jump <= jump_in_differences * difference) return;
        const double size = largest_value(id);
        if (jump <= least_noted_jump * size || jump <= round_off() * largest_of_all()) return;
        log_.warn(fmt::format(
            "the initial {} doesn't fit the condition at {}: it jumps by {:.3g} across that wall",
            equations_.fields[id].name, wall.side.name(), jump));
    }

private:
    template <class Value>
    double largest_on(const WallSlab& slab, const Value& value) {
        const double own = together(ranks_, [&] {
            double largest = 0;
            slab.for_each_cell(
                [&](Int3 cell) { largest = std::fmax(largest, std::abs(value(cell))); });
            return largest;
        });
        return ranks_.allreduce(own, Reduce::max);
    }

    // Over the grid, and over the components of a vector.
    double largest_value(acc::FieldId id) {
        const auto& group = equations_.fields[id].group;
        const acc::FieldId first = group ? id - group->axis : id;
        double largest = 0;
        for (acc::FieldId part = first; part < first + (group ? 3 : 1); ++part) {
            if (!sizes_.contains(part)) sizes_[part] = measure_size(part);
            largest = std::max(largest, sizes_[part]);
        }
        return largest;
    }

    // A field that is zero may get round-off from the others, through its condition.
    double largest_of_all() {
        double largest = 1;
        for (acc::FieldId id = 0; id < declared_fields(equations_); ++id) {
            largest = std::max(largest, largest_value(id));
        }
        return largest;
    }

    double measure_size(acc::FieldId id) {
        const double own = together(ranks_, [&] {
            double largest = 0;
            for_each_value(state_, id, [&](Int3, double value) {
                largest = std::max(largest, std::abs(value));
            });
            return largest;
        });
        return ranks_.allreduce(own, Reduce::max);
    }

    // A face value that is the difference of a potential loses a factor of the cells along an axis.
    double round_off() const {
        const Geometry& grid = equations_.geometry;
        const double epsilon = grid.precision == Precision::float32
                                   ? std::numeric_limits<float>::epsilon()
                                   : std::numeric_limits<double>::epsilon();
        const auto cells = std::max({grid.cells.x, grid.cells.y, grid.cells.z, std::int64_t{64}});
        return std::min(4 * epsilon * static_cast<double>(cells), least_noted_jump);
    }

    const acc::Equations& equations_;
    FieldStore& state_;
    const Communicator& ranks_;
    Log& log_;
    std::map<acc::FieldId, double> sizes_;
};

bool same_entries(const Entry& a, const Entry& b) {
    return a.key == b.key && a.text == b.text &&
           std::ranges::equal(a.children, b.children, same_entries);
}

}  // namespace

void check_walls(const Problem& problem, FieldStore& state, double time, double dt,
                 const Communicator& ranks, Log& log) {
    const acc::Equations& equations = problem.program.equations;
    WallChecker checker(equations, state, ranks, log);
    for (const acc::Wall& wall : equations.walls) {
        if (wall.is_pole && acc::cells_in_half_turn(equations.geometry) != 0) continue;
        WallSlab slab(equations, wall.side, state, time, dt);
        for (const auto& [id, image] : wall.face_images) checker.check_face(wall, slab, id, image);
        for (acc::FieldId id = 0; id < declared_fields(equations); ++id) {
            const acc::Field& field = equations.fields[id];
            if (field.lower || field.shape.face_axis == wall.side.axis) continue;
            checker.check_jump(wall, slab, id);
        }
    }
}

bool has_other_walls(const Problem& problem, const std::string& case_text) {
    const Entry* now = problem.document.root().find("boundary");
    if (now == nullptr) return false;
    const CaseDocument stored = CaseDocument::from_text(case_text, "the checkpoint's case", {});
    const Entry* before = stored.root().find("boundary");
    return before == nullptr || !same_entries(*now, *before);
}

}  // namespace larmor
