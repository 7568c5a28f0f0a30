#include "acc/ir/fold.hpp"

#include <cmath>

namespace larmor::acc {
namespace {

using Folded = std::optional<NodeId>;

// Simplifies one operation. Nodes are read by value, since making another may move them.
class Folder {
public:
    explicit Folder(Graph& graph) : graph_(graph) {}

    Folded fold(const Node& node) {
        if (const Folded value = fold_constants(node)) return value;
        const auto [a, b, c] = node.in;
        switch (node.op) {
            case Op::neg: return negate(a);
            case Op::add: return add(a, b);
            case Op::sub: return subtract(a, b);
            case Op::mul: return multiply(a, b);
            case Op::div: return divide(a, b);
            case Op::pow: return power(a, b);
            case Op::abs: return is(a, Op::neg) ? apply(Op::abs, first(a)) : Folded();
            case Op::min:
            case Op::max: return a == b ? a : Folded();
            case Op::select: return choose(a, b, c);
            case Op::logical_and: return combine(a, b, false);
            case Op::logical_or: return combine(a, b, true);
            case Op::logical_not: return is(a, Op::logical_not) ? first(a) : Folded();
            case Op::reduce_max: return graph_[a].depends_on(on_cell | on_particles) ? Folded() : a;
            case Op::reduce_sum: return sum_over_grid(a);
            default: return std::nullopt;
        }
    }

private:
    bool is(NodeId node, Op op) const { return graph_[node].op == op; }
    bool equals(NodeId node, double value) const { return graph_.constant_value(node) == value; }
    NodeId first(NodeId node) const { return graph_[node].in[0]; }
    NodeId second(NodeId node) const { return graph_[node].in[1]; }
    bool is_scaled(NodeId node) const { return is(node, Op::mul) && is(first(node), Op::constant); }
    NodeId apply(Op op, NodeId a, NodeId b = -1) { return graph_.apply(op, a, b); }
    NodeId scale(double factor, NodeId node) {
        return apply(Op::mul, graph_.constant(factor), node);
    }

    // Outside this range a merged constant could overflow or vanish in single precision.
    static bool is_moderate(double value) {
        return std::abs(value) > 1e-30 && std::abs(value) < 1e30;
    }

    Folded fold_constants(const Node& node) {
        if (is_reduction(node.op)) return std::nullopt;
        Operands values{};
        for (std::size_t i = 0; i < node.operands().size(); ++i) {
            if (!is(node.in[i], Op::constant)) return std::nullopt;
            values[i] = graph_[node.in[i]].value;
        }
        return graph_.constant(operation(node.op).evaluate(values));
    }

    Folded negate(NodeId a) {
        if (is(a, Op::neg)) return first(a);
        if (is_scaled(a)) return scale(-graph_[first(a)].value, second(a));
        return std::nullopt;
    }

    Folded add(NodeId a, NodeId b) {
        if (equals(a, 0)) return b;
        if (equals(b, 0)) return a;
        if (is(b, Op::neg)) return apply(Op::sub, a, first(b));
        if (is(a, Op::neg)) return apply(Op::sub, b, first(a));
        // Of two products the second is fused, so their order is part of the result.
        if (a > b && !(is(a, Op::mul) && is(b, Op::mul))) return apply(Op::add, b, a);
        return std::nullopt;
    }

    Folded subtract(NodeId a, NodeId b) {
        if (a == b) return graph_.constant(0);
        if (equals(b, 0)) return a;
        if (equals(a, 0)) return apply(Op::neg, b);
        if (is(b, Op::neg)) return apply(Op::add, a, first(b));
        if (is(a, Op::neg)) return apply(Op::neg, apply(Op::add, first(a), b));
        return std::nullopt;
    }

    // Signs move outwards, where a sum absorbs them, and a constant factor comes first.
    Folded multiply(NodeId a, NodeId b) {
        if (is(b, Op::constant)) return apply(Op::mul, b, a);
        if (const auto factor = graph_.constant_value(a)) return multiply_by_constant(*factor, b);
        if (is(a, Op::neg)) return apply(Op::neg, apply(Op::mul, first(a), b));
        if (is(b, Op::neg)) return apply(Op::neg, apply(Op::mul, a, first(b)));
        return a > b ? apply(Op::mul, b, a) : Folded();
    }

    Folded multiply_by_constant(double factor, NodeId b) {
        if (factor == 0) return graph_.constant(0);
        if (factor == 1) return b;
        if (factor == -1) return apply(Op::neg, b);
        if (is(b, Op::neg)) return scale(-factor, first(b));
        if (is_scaled(b) && is_moderate(factor * graph_[first(b)].value)) {
            return scale(factor * graph_[first(b)].value, second(b));
        }
        return std::nullopt;
    }

    Folded divide(NodeId a, NodeId b) {
        if (equals(a, 0)) return a;
        const auto divisor = graph_.constant_value(b);
        // What the host works out costs nothing, so a mean keeps its exact division.
        const bool per_cell = graph_[a].depends_on(on_cell);
        if (divisor && is_moderate(*divisor) && (per_cell || *divisor == 1)) {
            return scale(1 / *divisor, a);
        }
        return std::nullopt;
    }

    Folded power(NodeId base, NodeId exponent) {
        constexpr double most_multiplied = 8;
        const auto n = graph_.constant_value(exponent);
        if (!n) return std::nullopt;
        if (*n == 0.5) return apply(Op::sqrt, base);
        if (*n != std::floor(*n) || std::abs(*n) > most_multiplied) return std::nullopt;
        if (*n == 0) return graph_.constant(1);
        if (*n == 1) return base;
        const auto to_the = [&](double m) { return apply(Op::pow, base, graph_.constant(m)); };
        if (*n < 0) {
            const NodeId divisor = to_the(-*n);
            return apply(Op::div, graph_.constant(1), divisor);
        }
        const double half = std::floor(*n / 2);
        const NodeId low = to_the(half);
        return apply(Op::mul, low, to_the(*n - half));
    }

    Folded choose(NodeId condition, NodeId if_true, NodeId if_false) {
        if (is(condition, Op::constant)) return equals(condition, 0) ? if_false : if_true;
        if (if_true == if_false) return if_true;
        if (is_truth_value(if_true) || is_truth_value(if_false)) {
            const NodeId taken = apply(Op::logical_and, condition, if_true);
            const NodeId other =
                apply(Op::logical_and, apply(Op::logical_not, condition), if_false);
            return apply(Op::logical_or, taken, other);
        }
        return std::nullopt;
    }

    bool is_truth_value(NodeId node) const { return is_condition(graph_[node].op); }

    // `decisive` is the operand value that settles the result: true for or, false for and.
    Folded combine(NodeId a, NodeId b, bool decisive) {
        if (is(b, Op::constant)) std::swap(a, b);
        if (is(a, Op::constant)) return equals(a, 0) != decisive ? a : b;
        return a == b ? a : Folded();
    }

    Folded sum_over_grid(NodeId a) {
        if (graph_[a].depends_on(on_cell | on_particles)) return std::nullopt;
        return scale(static_cast<double>(graph_.cells().product()), a);
    }

    Graph& graph_;
};

}  // namespace

std::optional<NodeId> fold(Graph& graph, const Node& node) { return Folder(graph).fold(node); }

}  // namespace larmor::acc
