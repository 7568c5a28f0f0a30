#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "acc/ir/graph.hpp"
#include "acc/syntax/ast.hpp"

namespace larmor::acc {

enum class Type : std::uint8_t { condition, number, vector, matrix };

// What an expression stands for: one, three or nine nodes of the graph, a matrix by rows.
struct Value {
    Type type = Type::number;
    std::array<NodeId, 9> storage{};

    static Value number(NodeId node) { return {Type::number, {node}}; }
    static Value condition(NodeId node) { return {Type::condition, {node}}; }

    std::size_t size() const { return type == Type::matrix ? 9 : type == Type::vector ? 3 : 1; }
    bool has_components() const { return size() > 1; }
    NodeId node() const { return storage[0]; }
    std::span<NodeId> nodes() { return {storage.data(), size()}; }
    std::span<const NodeId> nodes() const { return {storage.data(), size()}; }

    // A number from a vector, or a row from a matrix.
    Value component(int axis) const;

    template <typename Function>
    Value map(Function&& function) const {
        Value result = *this;
        for (NodeId& part : result.nodes()) part = function(part);
        return result;
    }

    friend auto operator<=>(const Value&, const Value&) = default;
};

// A vector of three numbers, or a matrix of three rows.
Value stack_values(std::span<const Value> parts);

std::string_view type_name(Type type);  // "a number"
std::uint8_t dependence_of(const Graph& graph, const Value& value);
bool is_constant(const Graph& graph, const Value& value);
std::string constant_text(const Graph& graph, const Value& value);

// The axis that `x`, `y` or `z` names after a dot.
int axis_of(const Name& member);

// These throw at `at`, saying what `role` ("the time step") must be.
void expect_type(const Value& value, Type type, std::string_view role, Location at);
double expect_constant(const Graph& graph, const Value& value, std::string_view role, Location at);
int expect_integer(const Graph& graph, const Value& value, int lowest, int highest,
                   std::string_view role, Location at);

// As expect_type, but a plain 0 also serves as the zero vector.
Value convert_to(const Graph& graph, const Value& value, Type type, std::string_view role,
                 Location at);

}  // namespace larmor::acc
