#include "acc/sema/solves.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <set>
#include <utility>

#include "acc/ir/made_ghosts.hpp"
#include "acc/ir/term.hpp"
#include "acc/sema/made_fields.hpp"
#include "acc/sema/particles.hpp"

namespace larmor::acc {
namespace {

using Ghosts = Making::Ghosts;
using Components = std::array<NodeId, 3>;

std::string obstacle_in(const Geometry& grid) {
    if (grid.is_curved()) return fmt::format("has {} coordinates", grid.coordinates_name());
    if (std::ranges::count(grid.periodic, false) > 1) return "has walls on more than one axis";
    for (int axis = 0; axis < 3; ++axis) {
        if (grid.periodic.at(axis) && grid.stretched.at(axis))
            return fmt::format("is stretched along the periodic axis {}", axis_name(axis));
        if (!grid.periodic.at(axis) && grid.cells[axis] < grid.order)
            return fmt::format("has fewer cells between its walls than its order, {}", grid.order);
    }
    return "";
}

void check_solvable(const BuiltinCall& call) {
    call.environment.need_geometry(call.name());
    refuse_particles(call.graph, call.arguments[0], "what is solved for", call.at(0));
    const std::string obstacle = obstacle_in(call.environment.equations.geometry);
    if (obstacle.empty()) return;
    throw SourceError(
        call.expression.at,
        fmt::format("{}() is solved by Fourier transforms, so it needs a Cartesian grid that is "
                    "periodic and uniform along at least two axes; this one {}",
                    call.name().text, obstacle));
}

// v - grad(p), where div(grad(p)) = div(v) in the grid's own differences.
class Projection {
public:
    Projection(Environment& environment, const Components& vector, Location at)
        : environment_(environment),
          graph_(environment.equations.graph),
          grid_(environment.equations.geometry),
          at_(at),
          stored_(vector) {
        Term divergence{&graph_, graph_.constant(0)};
        for (int axis = 0; axis < 3; ++axis) {
            if (grid_.cells[axis] == 1) continue;
            if (grid_.periodic.at(axis) && graph_.constant_value(vector.at(axis))) continue;
            stored_.at(axis) = field(vector.at(axis), {ghosts_of(axis)});
            divergence = divergence + difference(stored_.at(axis), axis);
        }
        potential_ = graph_.constant_value(divergence.id)
                         ? divergence.id
                         : field(divergence.id, {Ghosts::symmetric, SolveKind::div_grad});
    }

    NodeId potential() const { return potential_; }

    Components result() {
        Components result = stored_;
        for (int axis = 0; axis < 3 && !graph_.constant_value(potential_); ++axis) {
            if (grid_.cells[axis] == 1) continue;
            const Term rest = Term{&graph_, stored_.at(axis)} - difference(potential_, axis);
            result.at(axis) =
                field(rest.id, {.beyond_walls = ghosts_of(axis), .is_for_stencils = true});
        }
        return result;
    }

private:
    // Nothing passes through a wall.
    Ghosts ghosts_of(int axis) const {
        return grid_.periodic.at(axis) ? Ghosts::extrapolated : Ghosts::antisymmetric;
    }

    NodeId field(NodeId definition, const Making& making) {
        return made_field(environment_.equations, definition, making, at_);
    }

    // With interpolated ghosts at a sheared face, a projection would amplify the shortest waves.
    Term difference(NodeId value, int axis) {
        if (axis == 0 && grid_.slides())
            return {&graph_, field(value, {Ghosts::extrapolated, SolveKind::sheared_difference})};
        const Term width{&graph_, environment_.metric.width(environment_.equations, axis)};
        const bool is_stretched = grid_.stretched.at(axis) != nullptr;
        Term sum = width.number(0);
        Int3 offset;
        for (const double weight : first_difference_weights(grid_.order)) {
            ++offset[axis];
            const Term above{&graph_, graph_.shift(value, offset)},
                below{&graph_, graph_.shift(value, -offset)};
            sum = sum + width.number(is_stretched ? weight : weight / grid_.spacing(axis)) *
                            (above - below);
        }
        return is_stretched ? sum / width : sum;
    }

    Environment& environment_;
    Graph& graph_;
    const Geometry& grid_;
    Location at_;
    Components stored_;
    NodeId potential_;
};

Components vector_argument(const BuiltinCall& call) {
    check_solvable(call);
    const Value& vector = call.arguments[0];
    expect_type(vector, Type::vector, fmt::format("the argument of '{}'", call.name().text),
                call.at(0));
    return {vector.storage[0], vector.storage[1], vector.storage[2]};
}

// The fields that a use of solenoidal() replaces, by a rule of this kind.
std::optional<std::array<FieldId, 3>> replaced_by(const Equations& equations,
                                                  const ProjectionUse& use,
                                                  std::optional<NodeId> Field::*rule) {
    std::array<FieldId, 3> fields{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const Node& load = equations.graph[use.vector.at(axis)];
        if (load.op != Op::load || load.offset != Int3{} ||
            equations.fields[load.id].*rule != use.result.at(axis))
            return std::nullopt;
        fields.at(axis) = load.id;
    }
    return fields;
}

}  // namespace

Value builtin_inverse_laplace(const BuiltinCall& call, SolveKind kind) {
    check_solvable(call);
    expect_numeric(call.arguments[0], call.name().text, call.at(0));
    Equations& equations = call.environment.equations;
    const bool has_walls = walled_axis(equations.geometry).has_value();
    return call.arguments[0].map([&](NodeId source) {
        const bool vanishes = has_walls ? call.graph.constant_value(source) == 0
                                        : !call.graph[source].depends_on(on_cell);
        if (vanishes) return call.graph.constant(0);
        return made_field(equations, source,
                          Making{Ghosts::extrapolated, has_walls ? kind : SolveKind::laplace},
                          call.expression.at);
    });
}

Value builtin_solenoidal(const BuiltinCall& call) {
    const Components vector = vector_argument(call);
    const Components result = Projection(call.environment, vector, call.expression.at).result();
    call.environment.projections.push_back({vector, result, call.expression.at});
    return {Type::vector, {result[0], result[1], result[2]}};
}

Value builtin_gradient_potential(const BuiltinCall& call) {
    return Value::number(
        Projection(call.environment, vector_argument(call), call.expression.at).potential());
}

// The advection by the shear adds -S d(vx)/dy to the rate of div(v), which `tilt` makes up for.
void project_sheared_rates(Environment& environment) {
    Equations& equations = environment.equations;
    Graph& graph = equations.graph;
    std::set<FieldId> done;
    for (const ProjectionUse& use : environment.projections) {
        const auto fields = replaced_by(equations, use, &Field::fix);
        if (!fields || !done.insert(fields->front()).second) continue;
        const auto part = [&](std::size_t axis) -> Field& {
            return equations.fields[fields->at(axis)];
        };
        const auto rate = [&](std::size_t axis) {
            return part(axis).rate.value_or(graph.constant(0));
        };
        const NodeId tilt =
            graph.apply(Op::mul, graph.constant(equations.geometry.shear), use.vector[0]);
        Components rates =
            Projection(environment, {rate(0), graph.apply(Op::sub, rate(1), tilt), rate(2)}, use.at)
                .result();
        rates[1] = graph.apply(Op::add, rates[1], tilt);
        // What divergence is left grows slowly, so once a step is enough to remove it.
        const bool has_next = part(0).next || part(1).next || part(2).next;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            part(axis).rate = rates.at(axis);
            part(axis).is_projected = true;
            if (!has_next) part(axis).next = std::exchange(part(axis).fix, std::nullopt);
        }
    }
}

void check_projected_walls(Environment& environment) {
    Equations& equations = environment.equations;
    const std::optional<int> axis = walled_axis(equations.geometry);
    for (const ProjectionUse& use : environment.projections) {
        for (const auto rule : {&Field::fix, &Field::next}) {
            const auto fields = replaced_by(equations, use, rule);
            if (!fields) continue;
            for (const FieldId field : *fields)
                equations.fields[field].is_projected |= rule == &Field::fix;
            if (!axis) continue;
            const FieldId normal = fields->at(*axis);
            const Wall* wall = wall_that_differs(equations, normal, Ghosts::antisymmetric);
            if (wall == nullptr) continue;
            throw InputError(
                wall->place,
                fmt::format(
                    "the model keeps the divergence zero with solenoidal(), which needs {} to be "
                    "antisymmetric at the wall {}, as plain stress-free and no-slip walls have it",
                    equations.fields[normal].name, wall->side.name()));
        }
    }
}

}  // namespace larmor::acc
