#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace larmor::acc {

// clang-format off
enum class Op : std::uint8_t {
    // Leaves.
    constant, scalar, index, load, random, lookup, tabulated, particle, argument,
    // A Table at a place.
    table,
    // Arithmetic.
    neg, add, sub, mul, div, fma, select,
    // Conditions. They are a type of their own: select(c, 1, 0) makes a number of one.
    less, less_equal, equal, logical_and, logical_or, logical_not,
    // Over the whole grid, and over some of its axes.
    reduce_sum, reduce_max, partial_mean,
    // Functions that a model calls by name.
    abs, sqrt, floor, ceil, min, max, lesser, greater, pow, exp, expm1, log, log1p, log10,
    sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf,
};
// clang-format on

using Operands = std::array<double, 3>;

struct Operation {
    Op op;
    std::string_view name;  // in the language, the kernel prelude and printed IR
    int arity;
    double (*evaluate)(const Operands&);  // null for leaves, tables and reductions
};

const Operation& operation(Op op);

// The functions that a model calls by name, from `abs` on.
std::span<const Operation> named_functions();

constexpr bool is_leaf(Op op) { return op <= Op::argument; }
constexpr bool is_condition(Op op) { return op >= Op::less && op <= Op::logical_not; }
constexpr bool is_transcendental(Op op) { return op >= Op::pow; }
constexpr bool is_reduction(Op op) { return op >= Op::reduce_sum && op <= Op::partial_mean; }

}  // namespace larmor::acc
