#include "acc/ir/operation.hpp"

#include "acc/prelude/math.hpp"

namespace larmor::acc {
namespace {

using In = const Operands&;

constexpr double truth(bool condition) { return condition ? 1 : 0; }

// In the order of Op. The functions are those of the kernels, so folding changes no bit.
constexpr std::array operations{
    Operation{Op::constant, "constant", 0, nullptr},
    Operation{Op::scalar, "scalar", 0, nullptr},
    Operation{Op::index, "index", 0, nullptr},
    Operation{Op::load, "load", 0, nullptr},
    Operation{Op::random, "random", 0, nullptr},
    Operation{Op::lookup, "lookup", 0, nullptr},
    Operation{Op::tabulated, "tabulated", 0, nullptr},
    Operation{Op::particle, "particle", 0, nullptr},
    Operation{Op::argument, "argument", 0, nullptr},
    Operation{Op::table, "table", 1, nullptr},
    Operation{Op::neg, "-", 1, [](In v) { return -v[0]; }},
    Operation{Op::add, "+", 2, [](In v) { return v[0] + v[1]; }},
    Operation{Op::sub, "-", 2, [](In v) { return v[0] - v[1]; }},
    Operation{Op::mul, "*", 2, [](In v) { return v[0] * v[1]; }},
    Operation{Op::div, "/", 2, [](In v) { return v[0] / v[1]; }},
    Operation{Op::fma, "fma", 3, [](In v) { return prelude::fma(v[0], v[1], v[2]); }},
    Operation{Op::select, "select", 3, [](In v) { return v[0] != 0 ? v[1] : v[2]; }},
    Operation{Op::less, "<", 2, [](In v) { return truth(v[0] < v[1]); }},
    Operation{Op::less_equal, "<=", 2, [](In v) { return truth(v[0] <= v[1]); }},
    Operation{Op::equal, "==", 2, [](In v) { return truth(v[0] == v[1]); }},
    Operation{Op::logical_and, "&", 2, [](In v) { return truth(v[0] != 0 && v[1] != 0); }},
    Operation{Op::logical_or, "|", 2, [](In v) { return truth(v[0] != 0 || v[1] != 0); }},
    Operation{Op::logical_not, "logical_not", 1, [](In v) { return truth(v[0] == 0); }},
    Operation{Op::reduce_sum, "reduce_sum", 1, nullptr},
    Operation{Op::reduce_max, "reduce_max", 1, nullptr},
    Operation{Op::partial_mean, "partial_mean", 1, nullptr},
    Operation{Op::abs, "abs", 1, [](In v) { return prelude::abs(v[0]); }},
    Operation{Op::sqrt, "sqrt", 1, [](In v) { return prelude::sqrt(v[0]); }},
    Operation{Op::floor, "floor", 1, [](In v) { return prelude::floor(v[0]); }},
    Operation{Op::ceil, "ceil", 1, [](In v) { return prelude::ceil(v[0]); }},
    Operation{Op::min, "min", 2, [](In v) { return prelude::min(v[0], v[1]); }},
    Operation{Op::max, "max", 2, [](In v) { return prelude::max(v[0], v[1]); }},
    Operation{Op::lesser, "lesser", 2, [](In v) { return prelude::lesser(v[0], v[1]); }},
    Operation{Op::greater, "greater", 2, [](In v) { return prelude::greater(v[0], v[1]); }},
    Operation{Op::pow, "pow", 2, [](In v) { return prelude::pow(v[0], v[1]); }},
    Operation{Op::exp, "exp", 1, [](In v) { return prelude::exp(v[0]); }},
    Operation{Op::expm1, "expm1", 1, [](In v) { return prelude::expm1(v[0]); }},
    Operation{Op::log, "log", 1, [](In v) { return prelude::log(v[0]); }},
    Operation{Op::log1p, "log1p", 1, [](In v) { return prelude::log1p(v[0]); }},
    Operation{Op::log10, "log10", 1, [](In v) { return prelude::log10(v[0]); }},
    Operation{Op::sin, "sin", 1, [](In v) { return prelude::sin(v[0]); }},
    Operation{Op::cos, "cos", 1, [](In v) { return prelude::cos(v[0]); }},
    Operation{Op::tan, "tan", 1, [](In v) { return prelude::tan(v[0]); }},
    Operation{Op::asin, "asin", 1, [](In v) { return prelude::asin(v[0]); }},
    Operation{Op::acos, "acos", 1, [](In v) { return prelude::acos(v[0]); }},
    Operation{Op::atan, "atan", 1, [](In v) { return prelude::atan(v[0]); }},
    Operation{Op::atan2, "atan2", 2, [](In v) { return prelude::atan2(v[0], v[1]); }},
    Operation{Op::sinh, "sinh", 1, [](In v) { return prelude::sinh(v[0]); }},
    Operation{Op::cosh, "cosh", 1, [](In v) { return prelude::cosh(v[0]); }},
    Operation{Op::tanh, "tanh", 1, [](In v) { return prelude::tanh(v[0]); }},
    Operation{Op::erf, "erf", 1, [](In v) { return prelude::erf(v[0]); }},
};

constexpr bool is_in_order() {
    for (std::size_t i = 0; i < operations.size(); ++i) {
        if (static_cast<std::size_t>(operations[i].op) != i) return false;
    }
    return operations.back().op == Op::erf;
}
static_assert(is_in_order());

}  // namespace

const Operation& operation(Op op) { return operations[static_cast<std::size_t>(op)]; }

std::span<const Operation> named_functions() {
    return std::span(operations).subspan(static_cast<std::size_t>(Op::abs));
}

}  // namespace larmor::acc
