#include <fmt/core.h>

#include <numbers>

#include <algorithm>
#include "acc/ir/rewrite.hpp"
#include "acc/sema/builtin_call.hpp"
#include "acc/sema/builtin_grid.hpp"
#include "acc/sema/builtins.hpp"
#include "acc/sema/draws.hpp"
#include "acc/sema/faces.hpp"
#include "acc/sema/ghost_values.hpp"
#include "acc/sema/operators.hpp"
#include "acc/sema/particles.hpp"
#include "acc/sema/probes.hpp"
#include "acc/sema/solves.hpp"
#include "acc/sema/time_means.hpp"

namespace larmor::acc {
namespace {

Value stack_arguments(const BuiltinCall& call, Type part) {
    const std::string role = fmt::format("each argument of '{}'", call.name().text);
    for (std::size_t i = 0; i < 3; ++i) expect_type(call.arguments[i], part, role, call.at(i));
    return stack_values(call.arguments);
}

Value builtin_component(const BuiltinCall& call) {
    const Value& whole = call.arguments[0];
    if (!whole.has_components()) {
        throw SourceError(call.at(0), fmt::format("{} has no components", type_name(whole.type)));
    }
    return whole.component(call.axis(1));
}

Value builtin_rank(const BuiltinCall& call) {
    const Type type = call.arguments[0].type;
    return call.constant(type == Type::matrix ? 2 : type == Type::vector ? 1 : 0);
}

Value builtin_varying(const BuiltinCall& call) {
    call.environment.need_geometry(call.name());
    expect_numeric(call.arguments[0], call.name().text, call.at(0));
    const int axis = call.axis(1);
    refuse_stencil_of_particles(call.graph, call.arguments[0], call.at(0));
    const unsigned causes = dependence_on_axis(axis) | on_fields | on_random;
    return call.arguments[0].map([&](NodeId node) {
        const bool varies =
            call.graph.cells()[axis] > 1 && (call.graph[node].dependence & causes) != 0;
        return varies ? node : call.graph.constant(0);
    });
}

Value builtin_displaced(const BuiltinCall& call) {
    const Value& value = call.arguments[0];
    const unsigned dependence = dependence_of(call.graph, value);
    const auto is_mean = [&](NodeId id) { return call.graph[id].op == Op::partial_mean; };
    if ((dependence & (on_fields | on_random)) != 0 ||
        std::ranges::any_of(reachable(call.graph, value.nodes()), is_mean)) {
        throw SourceError(call.at(0),
                          "only a function of position has values between cells, and this reads "
                          "a field or random numbers");
    }
    const std::string_view role = "the displacement";
    expect_type(call.arguments[1], Type::vector, role, call.at(1));
    std::array<double, 3> cells{};
    for (int axis = 0; axis < 3; ++axis) {
        cells.at(axis) =
            expect_constant(call.graph, call.arguments[1].component(axis), role, call.at(1));
    }
    return value.map([&](NodeId node) { return displace(call.graph, node, cells); });
}

Value reduce_over_grid(const BuiltinCall& call, Op op, const Value& value) {
    call.environment.need_geometry(call.name());
    // A part that is the same for all particles is still summed over them.
    const bool sums_particles =
        op == Op::reduce_sum && (dependence_of(call.graph, value) & on_particles) != 0;
    const Value reduced =
        call.each(op, sums_particles ? for_each_particle(call.graph, value) : value);
    if (!call.expression.at.source->shipped) {
        for (const NodeId node : reduced.nodes())
            call.environment.reductions[node] = call.expression.at;
    }
    return reduced;
}

Value mean_over_particles(const BuiltinCall& call, const Value& value) {
    expect_numeric(value, call.name().text, call.at(0));
    return value.map([&](NodeId node) {
        if (!call.graph[node].depends_on(on_particles)) return node;
        const NodeId count =
            ParticleLeaf{ParticleLeaf::Kind::count, species_of(call.graph, node)}.in(call.graph);
        return call.graph.apply(Op::div, call.graph.apply(Op::reduce_sum, node),
                                call.graph.apply(Op::reduce_max, count));
    });
}

Value mean_over_grid(const BuiltinCall& call, const Value& value) {
    if ((dependence_of(call.graph, value) & on_particles) != 0)
        return mean_over_particles(call, value);
    const auto weighed = [&](NodeId node) {
        return value.type == Type::condition
                   ? node
                   : weighed_by_volume(call.environment, node, on_position);
    };
    const Value sum = reduce_over_grid(call, Op::reduce_sum, value.map(weighed));
    if ((dependence_of(call.graph, value) & on_cell) == 0) return value;
    return call.pairs(Op::div, sum,
                      call.constant(static_cast<double>(call.graph.cells().product())));
}

template <unsigned Axes>
Value builtin_partial_mean(const BuiltinCall& call) {
    call.environment.need_geometry(call.name());
    expect_numeric(call.arguments[0], call.name().text, call.at(0));
    refuse_particles(call.graph, call.arguments[0], "a mean along axes", call.at(0));
    const bool crosses_the_shear =
        (Axes & (on_x | on_y)) == on_x && call.environment.equations.geometry.slides();
    return call.arguments[0].map([&](NodeId node) {
        const NodeId mean = call.graph.mean(weighed_by_volume(call.environment, node, Axes), Axes);
        if (crosses_the_shear && mean != node && call.graph[mean].depends_on(on_y)) {
            throw SourceError(call.expression.at,
                              "under shear a line along x doesn't close, so a mean over x must be "
                              "over y too; use mean_xy");
        }
        if (!call.expression.at.source->shipped)
            call.environment.reductions[mean] = call.expression.at;
        return mean;
    });
}

Value builtin_rms(const BuiltinCall& call) {
    const Value squares = call.pairs(Op::mul, call.arguments[0], call.arguments[0]);
    Value sum = call.constant(0);
    for (const NodeId square : squares.nodes())
        sum = call.pairs(Op::add, sum, Value::number(square));
    return call.each(Op::sqrt, mean_over_grid(call, sum));
}

Value extreme(const BuiltinCall& call, Op op) {
    Value result = call.arguments[0];
    if (call.arguments.size() > 1) {
        for (const Value& other : call.arguments.subspan(1)) result = call.pairs(op, result, other);
        return result;
    }
    if (op == Op::max) return reduce_over_grid(call, Op::reduce_max, result);
    return call.each(Op::neg, reduce_over_grid(call, Op::reduce_max, call.each(Op::neg, result)));
}

// The stream comes from the field's name and the count of draws, so one line of [initial] doesn't
// change another's numbers.
Value builtin_uniform(const BuiltinCall& call) {
    auto& random = call.environment.random;
    if (!random) {
        throw SourceError(
            call.expression.at,
            fmt::format("{}() can be used only under [initial] and [particles]", call.name().text));
    }
    std::uint32_t hash = 2166136261U;  // FNV-1a
    for (const char byte : fmt::format("{} {}", random->field, random->drawn++)) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    }
    const auto stream = static_cast<std::int32_t>(hash & 0x7FFFFFFFU);
    if (!random->species) return Value::number(call.graph.random(stream));
    return Value::number(
        ParticleLeaf{ParticleLeaf::Kind::random, *random->species, stream}.in(call.graph));
}

// The Box-Muller transform.
Value builtin_noise(const BuiltinCall& call) {
    const Value first = builtin_uniform(call);
    const Value second = builtin_uniform(call);
    const Value log = call.each(Op::log, call.pairs(Op::sub, call.constant(1), first));
    const Value radius = call.each(Op::sqrt, call.pairs(Op::mul, call.constant(-2), log));
    const Value angle = call.pairs(Op::mul, call.constant(2 * std::numbers::pi), second);
    return call.pairs(Op::mul, radius, call.each(Op::cos, angle));
}

const GhostCell& ghost_cell(const BuiltinCall& call) {
    auto& ghost = call.environment.ghost;
    if (!ghost) {
        throw SourceError(
            call.expression.at,
            fmt::format(
                "{}() can be used only in a boundary condition, or in a function that one calls",
                call.name().text));
    }
    ++ghost->uses;
    return *ghost;
}

Value builtin_normal(const BuiltinCall& call) {
    const Int3 normal = ghost_cell(call).side.outwards(1);
    const auto part = [&](int axis) { return call.constant(static_cast<double>(normal[axis])); };
    return stack_values(std::array{part(0), part(1), part(2)});
}

Value builtin_at_wall(const BuiltinCall& call) {
    const GhostCell& ghost = ghost_cell(call);
    return call.arguments[0].map([&](NodeId node) {
        return value_at_wall(call.environment.equations, node, ghost.side, ghost.cell_layer());
    });
}

Value builtin_is_overridden(const BuiltinCall& call) {
    const Node field = call.graph[call.arguments[0].node()];
    if (field.op != Op::load) throw SourceError(call.at(0), "is_overridden() takes a field");
    return Value::condition(
        call.graph.constant(ghost_cell(call).overridden.contains(field.id) ? 1 : 0));
}

template <SolveKind Kind>
Value builtin_solve(const BuiltinCall& call) {
    return builtin_inverse_laplace(call, Kind);
}

struct BuiltinFunction {
    std::string_view name;
    Arity arity;
    Value (*call)(const BuiltinCall&);
};

constexpr std::array<BuiltinFunction, 49> builtin_functions{{
    {"vec3", {3}, [](const BuiltinCall& call) { return stack_arguments(call, Type::number); }},
    {"mat3", {3}, [](const BuiltinCall& call) { return stack_arguments(call, Type::vector); }},
    {"component", {2}, builtin_component},
    {"rank", {1}, builtin_rank},
    {"varying", {2}, builtin_varying},
    {"displaced", {2}, builtin_displaced},
    {"sum",
     {1},
     [](const BuiltinCall& call) {
         return reduce_over_grid(call, Op::reduce_sum, call.arguments[0]);
     }},
    {"mean", {1}, [](const BuiltinCall& call) { return mean_over_grid(call, call.arguments[0]); }},
    {"rms", {1}, builtin_rms},
    {"mean_x", {1}, builtin_partial_mean<on_x>},
    {"mean_y", {1}, builtin_partial_mean<on_y>},
    {"mean_z", {1}, builtin_partial_mean<on_z>},
    {"mean_xy", {1}, builtin_partial_mean<on_x | on_y>},
    {"mean_xz", {1}, builtin_partial_mean<on_x | on_z>},
    {"mean_yz", {1}, builtin_partial_mean<on_y | on_z>},
    {"inverse_laplace", {1}, builtin_solve<SolveKind::laplace>},
    {"inverse_laplace_dirichlet", {1}, builtin_solve<SolveKind::laplace_dirichlet>},
    {"inverse_laplace_neumann", {1}, builtin_solve<SolveKind::laplace_neumann>},
    {"solenoidal", {1}, builtin_solenoidal},
    {"gradient_potential", {1}, builtin_gradient_potential},
    {"sample", {2}, builtin_sample},
    {"deposit", {2}, builtin_deposit},
    {"rate_of", {1}, builtin_rate_of},
    {"table", {3}, builtin_table},
    {"at", {2}, builtin_at},
    {"time_mean", {1, true}, builtin_time_mean},
    {"shear_rate", {0}, builtin_shear_rate},
    {"cell_index", {0}, builtin_cell_index},
    {"coordinate_system", {0}, builtin_coordinate_system},
    {"is_stretched", {1}, builtin_is_stretched},
    {"grid_origin", {0}, builtin_grid_origin},
    {"cell_width", {1}, builtin_cell_width},
    {"cell_bend", {1}, builtin_cell_bend},
    {"scale_factor", {1}, builtin_scale_factor},
    {"curvature", {0}, builtin_curvature},
    {"ring_resolution", {0}, builtin_ring_resolution},
    {"draw", {1}, builtin_draw},
    {"shell_size", {2}, builtin_shell_size},
    {"shell_mean", {2}, builtin_shell_mean},
    {"shell_vector", {3}, builtin_shell_vector},
    {"min", {1, true}, [](const BuiltinCall& call) { return extreme(call, Op::min); }},
    {"max", {1, true}, [](const BuiltinCall& call) { return extreme(call, Op::max); }},
    {"uniform", {0}, builtin_uniform},
    {"noise", {0}, builtin_noise},
    {"normal", {0}, builtin_normal},
    {"layer", {0}, [](const BuiltinCall& call) { return call.constant(ghost_cell(call).layer); }},
    {"staggered",
     {0},
     [](const BuiltinCall& call) { return call.constant(ghost_cell(call).staggered ? 1 : 0); }},
    {"at_wall", {1}, builtin_at_wall},
    {"is_overridden", {1}, builtin_is_overridden},
}};

template <typename Entry>
const Entry* entry_named(std::span<const Entry> entries, std::string_view name) {
    for (const Entry& entry : entries) {
        if (entry.name == name) return &entry;
    }
    return nullptr;
}

}  // namespace

std::optional<Arity> builtin_arity(std::string_view name) {
    if (const auto* function = entry_named<BuiltinFunction>(builtin_functions, name))
        return function->arity;
    if (const auto* function = entry_named(named_functions(), name)) {
        return Arity{static_cast<std::size_t>(function->arity)};
    }
    return std::nullopt;
}

std::vector<std::string> builtin_function_names() {
    std::vector<std::string> names;
    for (const Operation& function : named_functions()) names.emplace_back(function.name);
    for (const BuiltinFunction& function : builtin_functions) names.emplace_back(function.name);
    return names;
}

Value call_builtin(Environment& environment, const Expression& call,
                   std::span<const Value> arguments) {
    const BuiltinCall context{environment, environment.equations.graph, call, arguments};
    if (const auto* function = entry_named<BuiltinFunction>(builtin_functions, call.name.text)) {
        return function->call(context);
    }
    const Op op = entry_named(named_functions(), call.name.text)->op;
    return arguments.size() == 1 ? context.each(op, arguments[0])
                                 : context.pairs(op, arguments[0], arguments[1]);
}

std::optional<Op> range_operation(std::string_view name) {
    if (name == "sum") return Op::add;
    if (name == "product") return Op::mul;
    if (name == "min") return Op::min;
    if (name == "max") return Op::max;
    return std::nullopt;
}

}  // namespace larmor::acc
