#include "acc/sema/expander.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "acc/ir/rewrite.hpp"
#include "acc/sema/name_check.hpp"
#include "acc/sema/operators.hpp"
#include "acc/sema/particles.hpp"
#include "acc/syntax/limits.hpp"

namespace larmor::acc {
namespace {

[[noreturn]] void refuse_depth(Location at) {
    throw SourceError(at,
                      fmt::format("expressions, calls and names are nested more than {} deep here",
                                  limits::evaluation_depth));
}

// Tells a mistake that was met in a shipped file at the user's own use of it.
[[noreturn]] void blame_use(const SourceError& error, const Name& use,
                            const std::vector<Value>& arguments) {
    if (!error.is_in_shipped_file() || use.at.source->shipped) throw;
    std::string types;
    for (const Value& argument : arguments) {
        types += fmt::format("{}{}", types.empty() ? " of " : " and ", type_name(argument.type));
    }
    const std::string message = fmt::format("in '{}'{}: {}", use.text, types, error.message());
    if (dynamic_cast<const AbsentName*>(&error) != nullptr) throw AbsentName(use.at, message);
    throw SourceError(use.at, message);
}

Value join_terms(Graph& graph, Op op, const Value& left, const Value& right, const Name& name) {
    if (op == Op::min || op == Op::max)
        return apply_to_pairs(graph, op, left, right, name.text, name.at);
    return apply_infix(graph, {op == Op::add ? Infix::plus : Infix::times, name.at, name.text},
                       left, right);
}

}  // namespace

Value Expander::expand(const Expression& expression, const Module& module) {
    Frame frame{module};
    return expand(expression, frame);
}

Value Expander::expand(const Expression& expression, Frame& frame) {
    if (depth_ >= limits::evaluation_depth) refuse_depth(expression.at);
    spend_steps(1, expression.at);
    const ScopedValue deeper(depth_, depth_ + 1);
    const Value value = dispatch(expression, frame);
    refuse_mixture(environment_.equations, value, expression.at);
    return value;
}

void Expander::spend_steps(std::size_t steps, Location at) {
    steps_ += steps;
    if (steps_ <= limits::evaluation_steps) return;
    throw SourceError(at, fmt::format("expanding the model takes more than {} steps; shorten its "
                                      "ranges, or store nested stencils in aux fields",
                                      limits::evaluation_steps));
}

Value Expander::dispatch(const Expression& expression, Frame& frame) {
    using Kind = Expression::Kind;
    switch (expression.kind) {
        case Kind::text: throw SourceError(expression.at, "only table() takes text in quotes");
        case Kind::name: return expand_name(expression.name, frame);
        case Kind::call: return expand_call(expression, frame);
        case Kind::range: return expand_range(expression, frame);
        case Kind::member: return expand_member(expression, frame);
        case Kind::shift: return expand_shift(expression, frame);
        case Kind::chain: return expand_chain(expression, frame);
        case Kind::choice: return expand_choice(expression, frame);
        case Kind::negation:
            return apply_to_each(graph(), Op::neg, expand(*expression.operands[0], frame), "-",
                                 expression.at);
        case Kind::logical_not:
            return Value::condition(graph().apply(
                Op::logical_not,
                expand_condition(*expression.operands[0], frame, "what follows '!'")));
        default: return Value::number(graph().constant(expression.number));
    }
}

Value Expander::expand_name(const Name& name, const Frame& frame) {
    if (const auto local = frame.locals.find(name.text); local != frame.locals.end())
        return local->second;
    const Alternatives* alternatives = frame.module.find(NameKind::value, name);
    if (alternatives == nullptr && !is_builtin_value(name.text) &&
        !is_curved_coordinate(name.text)) {
        throw SourceError(
            name.at, fmt::format("there is no '{}'; is the index within its family?", name.text));
    }
    if (alternatives == nullptr) return builtin_value(environment_, name);
    try {
        return value_of(choose(*alternatives, name), name.at);
    } catch (const SourceError& error) {
        blame_use(error, name, {});
    }
}

Value Expander::expand_call(const Expression& call, Frame& frame) {
    std::vector<Value> arguments;
    arguments.reserve(call.operands.size());
    const Alternatives* alternatives = frame.module.find_callee(call.name, frame.in_boundary);
    const bool takes_texts = alternatives == nullptr && call.name.text == "table";
    for (const Expression* operand : call.operands) {
        const bool is_taken_as_text = takes_texts && operand->kind == Expression::Kind::text;
        arguments.push_back(is_taken_as_text ? Value{} : expand(*operand, frame));
    }
    if (alternatives == nullptr) return call_builtin(environment_, call, arguments);
    const Symbol& function = choose(*alternatives, call.name);
    check_arity(call, {function.declaration->arguments.size()});
    try {
        return inline_call(function, arguments);
    } catch (const SourceError& error) {
        blame_use(error, call.name, arguments);
    }
}

Value Expander::inline_call(const Symbol& function, const std::vector<Value>& arguments) {
    const Declaration& declaration = *function.declaration;
    auto key = std::pair(&declaration, arguments);
    if (const auto known = calls_.find(key); known != calls_.end()) return known->second;

    // A call that draws random numbers, asks about the ghost cell or reads a table differs from
    // time to time.
    const auto context_uses = [&] {
        return (environment_.random ? environment_.random->drawn : 0) +
               (environment_.ghost ? environment_.ghost->uses : 0) +
               (environment_.draws ? environment_.draws->uses : 0) + environment_.tables.uses;
    };
    const int uses_before = context_uses();
    const Value result = expand_within(function, *declaration.value, arguments);
    if (context_uses() == uses_before) calls_.emplace(std::move(key), result);
    return result;
}

Value Expander::expand_within(const Symbol& owner, const Expression& expression,
                              const std::vector<Value>& arguments) {
    const Declaration& declaration = *owner.declaration;
    Frame frame{.module = *owner.module, .in_boundary = declaration.is_boundary()};
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        frame.locals.emplace(declaration.arguments[i].text, arguments[i]);
    }
    for (const LocalLet& local : declaration.locals) {
        frame.locals.emplace(local.name.text, expand(*local.value, frame));
    }
    return expand(expression, frame);
}

Value Expander::expand_range(const Expression& range, Frame& frame) {
    constexpr int furthest = 1'000'000'000;
    const auto bound = [&](const Expression& end) {
        return expect_integer(graph(), expand(end, frame), -furthest, furthest,
                              "the end of a range", end.at);
    };
    const int first = bound(*range.operands[0]);
    const int last = bound(*range.operands[1]);
    const Op op = *range_operation(range.name.text);
    if (last - first >= limits::range_length) {
        throw SourceError(range.at, fmt::format("a range may have at most {} terms, not {}",
                                                limits::range_length, last - first + 1));
    }
    if (last < first) {
        if (op == Op::add || op == Op::mul)
            return Value::number(graph().constant(op == Op::add ? 0 : 1));
        throw SourceError(range.at, fmt::format("the range {}..{} is empty, so it has no {}", first,
                                                last, range.name.text));
    }

    auto hidden = frame.locals.extract(range.counter);
    std::optional<Value> result;
    for (int count = first; count <= last; ++count) {
        frame.locals[range.counter] = Value::number(graph().constant(count));
        const Value term = expand(*range.operands[2], frame);
        result = result ? join_terms(graph(), op, *result, term, range.name) : term;
    }
    frame.locals.erase(range.counter);
    frame.locals.insert(std::move(hidden));
    return *result;
}

Value Expander::expand_member(const Expression& member, Frame& frame) {
    const Value whole = expand(*member.operands[0], frame);
    if (!whole.has_components()) {
        throw SourceError(member.name.at,
                          fmt::format("{} has no component {}; a vector or a matrix has",
                                      type_name(whole.type), member.name.text));
    }
    return whole.component(axis_of(member.name));
}

// A shift takes a vector, so nothing is returned unless every index is a number.
std::optional<Name> Expander::member_named(const Expression& member, Frame& frame) {
    constexpr int largest = 1'000'000;
    if (member.kind == Expression::Kind::name) return member.name;
    std::optional<Name> name = member_named(*member.operands[0], frame);
    if (!name) return std::nullopt;
    const Value index = expand(*member.operands[1], frame);
    if (index.type != Type::number) return std::nullopt;
    name->text += std::to_string(
        expect_integer(graph(), index, 0, largest, "an index", member.operands[1]->at));
    return name;
}

Value Expander::expand_shift(const Expression& shift, Frame& frame) {
    if (const Name* family = indexed_name(shift);
        family != nullptr && frame.module.has_family(family->text)) {
        if (const std::optional<Name> member = member_named(shift, frame))
            return expand_name(*member, frame);
    }
    const Value value = expand(*shift.operands[0], frame);
    refuse_stencil_of_particles(graph(), value, shift.at);
    const auto written = std::span(shift.operands).subspan(1);
    const Value first = expand(*written[0], frame);
    const bool by_vector = written.size() == 1 && first.type == Type::vector;
    if (!by_vector && written.size() != 3) {
        throw SourceError(written[0]->at,
                          "a shift takes three offsets, as in f[1, 0, 0], or a "
                          "vector of them; a component is written v.x");
    }
    Int3 offset;
    for (int axis = 0; axis < 3; ++axis) {
        const Expression& part = *written[by_vector ? 0 : axis];
        const Value cells = by_vector   ? first.component(axis)
                            : axis == 0 ? first
                                        : expand(part, frame);
        offset[axis] =
            expect_integer(graph(), cells, -limits::shift, limits::shift, "a shift", part.at);
    }
    const Value shifted = value.map([&](NodeId node) { return graph().shift(node, offset); });
    check_shifted(shifted, written[0]->at);
    return shifted;
}

// Shifts add up, and each costs as much as the expression that it moves.
void Expander::check_shifted(const Value& value, Location at) {
    const std::vector<NodeId> nodes = reachable(graph(), value.nodes());
    spend_steps(nodes.size(), at);
    for (const NodeId id : nodes) {
        const Node& node = graph()[id];
        const Int3 reach = max_each(node.offset, -node.offset);
        const std::int64_t cells = std::max({reach.x, reach.y, reach.z});
        if (node.op == Op::load && cells > limits::shift) {
            throw SourceError(
                at, fmt::format("with this shift the stencil reaches {} cells, and the limit is {}",
                                cells, limits::shift));
        }
    }
}

Value Expander::expand_chain(const Expression& chain, Frame& frame) {
    Value left = expand(*chain.operands[0], frame);
    for (std::size_t i = 0; i < chain.infixes.size(); ++i) {
        const InfixUse& use = chain.infixes[i];
        const bool is_settled =
            use.infix >= Infix::both && left.type == Type::condition &&
            graph().constant_value(left.node()) == (use.infix == Infix::both ? 0 : 1);
        if (!is_settled)
            left = apply_infix(graph(), use, left, expand(*chain.operands[i + 1], frame));
    }
    return left;
}

Value Expander::expand_choice(const Expression& choice, Frame& frame) {
    const NodeId condition = expand_condition(*choice.operands[0], frame, "what comes before '?'");
    if (const auto known = graph().constant_value(condition)) {
        return expand(*choice.operands[*known != 0 ? 1 : 2], frame);
    }
    const auto side = [&](bool holds) {
        auto guards = environment_.guards;
        guards.emplace_back(condition, holds);
        const ScopedValue guarded(environment_.guards, std::move(guards));
        return expand(*choice.operands[holds ? 1 : 2], frame);
    };
    const Value yes = side(true);
    return select_value(graph(), condition, yes, side(false), choice.at);
}

NodeId Expander::expand_condition(const Expression& condition, Frame& frame,
                                  std::string_view role) {
    const Value value = expand(condition, frame);
    expect_type(value, Type::condition, role, condition.at);
    return value.node();
}

}  // namespace larmor::acc
