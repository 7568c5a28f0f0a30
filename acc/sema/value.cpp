#include "acc/sema/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace larmor::acc {

Value Value::component(int axis) const {
    Value part{type == Type::matrix ? Type::vector : Type::number};
    std::copy_n(nodes().subspan(axis * part.size()).begin(), part.size(), part.storage.begin());
    return part;
}

Value stack_values(std::span<const Value> parts) {
    Value whole{parts.front().type == Type::vector ? Type::matrix : Type::vector};
    auto next = whole.nodes().begin();
    for (const Value& part : parts) next = std::copy_n(part.storage.begin(), part.size(), next);
    return whole;
}

std::string_view type_name(Type type) {
    constexpr std::array<std::string_view, 4> names{"a condition", "a number", "a vector",
                                                    "a matrix"};
    return names[static_cast<std::size_t>(type)];
}

std::uint8_t dependence_of(const Graph& graph, const Value& value) {
    std::uint8_t dependence = 0;
    for (const NodeId node : value.nodes()) dependence |= graph[node].dependence;
    return dependence;
}

bool is_constant(const Graph& graph, const Value& value) {
    const auto nodes = value.nodes();
    return std::all_of(nodes.begin(), nodes.end(),
                       [&](NodeId node) { return graph.constant_value(node).has_value(); });
}

std::string constant_text(const Graph& graph, const Value& value) {
    if (value.has_components()) {
        return fmt::format("[{}, {}, {}]", constant_text(graph, value.component(0)),
                           constant_text(graph, value.component(1)),
                           constant_text(graph, value.component(2)));
    }
    const double number = graph[value.node()].value;
    return value.type == Type::condition ? fmt::format("{}", number != 0)
                                         : fmt::format("{}", number);
}

int axis_of(const Name& member) {
    for (int axis = 0; axis < 3; ++axis) {
        if (member.text == std::string{axis_name(axis)}) return axis;
    }
    throw SourceError(member.at,
                      fmt::format("there is no component '{}'; they are x, y and z", member.text));
}

void expect_type(const Value& value, Type type, std::string_view role, Location at) {
    if (value.type == type) return;
    std::string_view advice;
    if (type == Type::condition) advice = " (true, false or a comparison)";
    if (type == Type::vector) advice = " (three components)";
    throw SourceError(at, fmt::format("{} must be {}{}, not {}", role, type_name(type), advice,
                                      type_name(value.type)));
}

double expect_constant(const Graph& graph, const Value& value, std::string_view role, Location at) {
    for (const NodeId node : value.nodes()) {
        const auto number = graph.constant_value(node);
        if (!number) {
            throw SourceError(at, fmt::format("{} must be constant: it cannot depend on position, "
                                              "time or the fields",
                                              role));
        }
        if (!std::isfinite(*number)) {
            throw SourceError(at, fmt::format("{} must be finite, not {}", role,
                                              std::isnan(*number) ? "NaN" : "infinite"));
        }
    }
    return graph[value.node()].value;
}

int expect_integer(const Graph& graph, const Value& value, int lowest, int highest,
                   std::string_view role, Location at) {
    expect_type(value, Type::number, role, at);
    const double number = expect_constant(graph, value, role, at);
    if (number != std::floor(number) || number < lowest || number > highest) {
        throw SourceError(at, fmt::format("{} must be a whole number from {} to {}, not {}", role,
                                          lowest, highest, number));
    }
    return static_cast<int>(number);
}

Value convert_to(const Graph& graph, const Value& value, Type type, std::string_view role,
                 Location at) {
    if (type == Type::vector && value.type == Type::number &&
        graph.constant_value(value.node()) == 0) {
        return stack_values(std::array{value, value, value});
    }
    expect_type(value, type, role, at);
    return value;
}

}  // namespace larmor::acc
