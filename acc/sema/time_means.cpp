#include "acc/sema/time_means.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "acc/ir/rewrite.hpp"
#include "acc/ir/term.hpp"
#include "acc/sema/made_fields.hpp"
#include "acc/sema/particles.hpp"
#include "acc/syntax/limits.hpp"
#include "base/fingerprint.hpp"

namespace larmor::acc {
namespace {

// It depends on the formula alone, so that a resumed run finds the means that it still asks for.
std::uint64_t formula_key(const Equations& equations, NodeId root) {
    std::map<NodeId, std::uint64_t> keys;
    for (const NodeId id : reachable(equations.graph, {&root, 1})) {
        const Node& node = equations.graph[id];
        std::vector<std::uint64_t> operands;
        for (const NodeId operand : node.operands()) operands.push_back(keys.at(operand));
        if (node.op == Op::add || node.op == Op::mul) std::ranges::sort(operands);
        std::string subject = node.op == Op::table
                                  ? std::to_string(equations.graph.table_of(node)->digest())
                                  : std::to_string(node.id);
        if (node.op == Op::load) {
            const Field& field = equations.fields[node.id];
            subject = field.definition ? std::to_string(formula_key(equations, *field.definition))
                                       : field.name;
        }
        keys[id] = fingerprint(fmt::format("{} {} {} {} {} {} {}", operation(node.op).name, subject,
                                           node.value, node.offset.x, node.offset.y, node.offset.z,
                                           operands));
    }
    return keys.at(root);
}

FieldId field_for_mean(Equations& equations, const std::string& name, Location at) {
    std::vector<Field>& fields = equations.fields;
    const auto id =
        static_cast<FieldId>(std::ranges::find(fields, name, &Field::name) - fields.begin());
    if (id < std::ssize(fields)) return id;
    if (fields.size() >= limits::fields)
        throw SourceError(
            at,
            fmt::format("a model may have at most {} fields, counting those that time_mean() needs",
                        limits::fields));
    fields.push_back({.name = name, .is_time_mean = true});
    for (int axis = 0; axis < 3; ++axis)
        fields.back().shape.varies.at(axis) = equations.graph.cells()[axis] > 1;
    return id;
}

}  // namespace

Value builtin_time_mean(const BuiltinCall& call) {
    call.environment.need_geometry(call.name());
    Equations& equations = call.environment.equations;
    Graph& graph = call.graph;
    if (call.environment.random || call.environment.ghost)
        throw SourceError(call.expression.at,
                          "time_mean() can't be used in an initial value or a boundary condition");
    if (call.arguments.size() > 2)
        throw SourceError(call.at(2),
                          "time_mean() takes a value, and may take the time to start at");
    const Value& value = call.arguments[0];
    expect_numeric(value, call.name().text, call.at(0));
    refuse_particles(graph, value, "what is averaged in time", call.at(0));

    const Term dt{&graph, graph.scalar(time_step_scalar)}, zero = dt.number(0);
    Term counted = dt;
    std::string formulas;
    if (call.arguments.size() == 2) {
        expect_type(call.arguments[1], Type::number, "the time to start at", call.at(1));
        const double start =
            expect_constant(graph, call.arguments[1], "the time to start at", call.at(1));
        counted = (Term{&graph, graph.scalar(start_time_scalar)} + dt - dt.number(start))
                      .with(Op::max, zero)
                      .with(Op::min, dt);
        formulas = fmt::format("from {}", start);
    }
    for (const NodeId node : value.nodes())
        formulas += fmt::format(" {}", formula_key(equations, node));
    const std::string stem = fmt::format("time_mean_{:012x}_", fingerprint(formulas) >> 16U);

    const FieldId span_field = field_for_mean(equations, stem + "span", call.expression.at);
    const Term span{&graph, graph.load(span_field)};
    equations.fields[span_field].next = (span + counted).id;
    const Term share = (zero < counted).choose(counted / (span + counted), zero);
    int component = 0;
    return value.map([&](NodeId node) {
        const FieldId field =
            field_for_mean(equations, stem + std::to_string(component++), call.expression.at);
        const Term now{&graph, node}, mean{&graph, graph.load(field)};
        equations.fields[field].next = (zero < share).choose(mean + share * (now - mean), mean).id;
        const Term result = (zero < span).choose(mean, now);
        if (!graph[node].depends_on(on_cell)) return result.of(Op::reduce_max).id;
        const Making making{.beyond_walls = Making::Ghosts::extrapolated, .is_for_stencils = true};
        return made_field(equations, result.id, making, call.expression.at);
    });
}

}  // namespace larmor::acc
