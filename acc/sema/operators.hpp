#pragma once

#include "acc/sema/value.hpp"

namespace larmor::acc {

// The type rules of operators. `spelling` and `at` are for the message when one is broken.

Value apply_infix(Graph& graph, const InfixUse& use, const Value& left, const Value& right);

// An operation on each component.
Value apply_to_each(Graph& graph, Op op, const Value& operand, std::string_view spelling,
                    Location at);

// The same for two operands of one type, or for a number beside any other.
Value apply_to_pairs(Graph& graph, Op op, const Value& left, const Value& right,
                     std::string_view spelling, Location at);

// `condition ? yes : no`, cell by cell.
Value select_value(Graph& graph, NodeId condition, const Value& yes, const Value& no, Location at);

void expect_numeric(const Value& value, std::string_view spelling, Location at);

}  // namespace larmor::acc
