#include "acc/sema/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace larmor::acc {
namespace {

[[noreturn]] void refuse_operands(std::string_view spelling, Location at, const Value& left,
                                  const Value& right, std::string_view advice = "") {
    throw SourceError(at, fmt::format("'{}' cannot take {} and {}{}", spelling,
                                      type_name(left.type), type_name(right.type), advice));
}

// A vector is a row on the left and a column on the right.
Value matrix_product(Graph& graph, const Value& left, const Value& right) {
    const std::size_t rows = left.size() / 3;
    const std::size_t columns = right.size() / 3;
    Value product{rows * columns == 9 ? Type::matrix : Type::vector};
    for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < columns; ++j) {
            NodeId sum = graph.constant(0);
            for (std::size_t k = 0; k < 3; ++k) {
                const NodeId term =
                    graph.apply(Op::mul, left.storage[3 * i + k], right.storage[columns * k + j]);
                sum = graph.apply(Op::add, sum, term);
            }
            product.storage[columns * i + j] = sum;
        }
    }
    return product;
}

Value arithmetic(Graph& graph, const InfixUse& use, const Value& left, const Value& right) {
    expect_numeric(left, use.spelling, use.at);
    expect_numeric(right, use.spelling, use.at);
    const auto pairs = [&](Op op) {
        return apply_to_pairs(graph, op, left, right, use.spelling, use.at);
    };
    const bool has_matrix = left.type == Type::matrix || right.type == Type::matrix;
    switch (use.infix) {
        case Infix::times:
            return has_matrix && left.has_components() && right.has_components()
                       ? matrix_product(graph, left, right)
                       : pairs(Op::mul);
        case Infix::divide:
            if (right.type == Type::matrix) refuse_operands(use.spelling, use.at, left, right);
            return pairs(Op::div);
        case Infix::power:
            if (has_matrix) {
                refuse_operands(use.spelling, use.at, left, right,
                                "; write m * m or contract(m, m)");
            }
            return pairs(Op::pow);
        default:
            if (left.type != right.type) refuse_operands(use.spelling, use.at, left, right);
            return pairs(use.infix == Infix::plus ? Op::add : Op::sub);
    }
}

NodeId comparison(Graph& graph, Infix infix, NodeId left, NodeId right) {
    switch (infix) {
        case Infix::less: return graph.apply(Op::less, left, right);
        case Infix::less_equal: return graph.apply(Op::less_equal, left, right);
        case Infix::greater: return graph.apply(Op::less, right, left);
        case Infix::greater_equal: return graph.apply(Op::less_equal, right, left);
        case Infix::equal: return graph.apply(Op::equal, left, right);
        default: return graph.apply(Op::logical_not, graph.apply(Op::equal, left, right));
    }
}

Value as_zero_or_one(Graph& graph, const Value& condition) {
    const NodeId one = graph.constant(1);
    return Value::number(graph.apply(Op::select, condition.node(), one, graph.constant(0)));
}

Value compare_values(Graph& graph, const InfixUse& use, Value left, Value right) {
    const bool is_equality = use.infix == Infix::equal || use.infix == Infix::not_equal;
    if (is_equality && left.type == Type::condition && right.type == Type::condition) {
        left = as_zero_or_one(graph, left);
        right = as_zero_or_one(graph, right);
    }
    if (left.type != Type::number || right.type != Type::number) {
        const bool is_chained = !is_equality && left.type == Type::condition;
        refuse_operands(use.spelling, use.at, left, right,
                        is_chained ? "; write a < b && b < c" : "; it compares numbers");
    }
    return Value::condition(comparison(graph, use.infix, left.node(), right.node()));
}

}  // namespace

void expect_numeric(const Value& value, std::string_view spelling, Location at) {
    if (value.type != Type::condition) return;
    throw SourceError(
        at, fmt::format("'{}' cannot take a condition; (condition ? 1 : 0) is a number", spelling));
}

Value apply_infix(Graph& graph, const InfixUse& use, const Value& left, const Value& right) {
    if (use.infix <= Infix::power) return arithmetic(graph, use, left, right);
    if (use.infix <= Infix::not_equal) return compare_values(graph, use, left, right);
    if (left.type != Type::condition || right.type != Type::condition) {
        refuse_operands(use.spelling, use.at, left, right, "; it joins conditions");
    }
    const Op op = use.infix == Infix::both ? Op::logical_and : Op::logical_or;
    return Value::condition(graph.apply(op, left.node(), right.node()));
}

Value apply_to_each(Graph& graph, Op op, const Value& operand, std::string_view spelling,
                    Location at) {
    expect_numeric(operand, spelling, at);
    return operand.map([&](NodeId node) { return graph.apply(op, node); });
}

Value apply_to_pairs(Graph& graph, Op op, const Value& left, const Value& right,
                     std::string_view spelling, Location at) {
    expect_numeric(left, spelling, at);
    expect_numeric(right, spelling, at);
    if (left.type != right.type && left.has_components() && right.has_components()) {
        refuse_operands(spelling, at, left, right);
    }
    Value result{left.has_components() ? left.type : right.type};
    for (std::size_t i = 0; i < result.size(); ++i) {
        result.storage[i] =
            graph.apply(op, left.storage[i % left.size()], right.storage[i % right.size()]);
    }
    return result;
}

Value select_value(Graph& graph, NodeId condition, const Value& yes, const Value& no, Location at) {
    const Type type = std::max(yes.type, no.type);
    const std::string_view role = "each branch of this '?'";
    const Value first = convert_to(graph, yes, type, role, at);
    const Value second = convert_to(graph, no, type, role, at);
    if (first.type == Type::condition) {
        const NodeId taken = graph.apply(Op::logical_and, condition, first.node());
        const NodeId other =
            graph.apply(Op::logical_and, graph.apply(Op::logical_not, condition), second.node());
        return Value::condition(graph.apply(Op::logical_or, taken, other));
    }
    Value result{first.type};
    for (std::size_t i = 0; i < result.size(); ++i) {
        result.storage[i] = graph.apply(Op::select, condition, first.storage[i], second.storage[i]);
    }
    return result;
}

}  // namespace larmor::acc
