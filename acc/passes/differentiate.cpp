#include "acc/passes/differentiate.hpp"

#include <numbers>
#include <unordered_map>

#include "acc/ir/data_table.hpp"
#include "acc/ir/rewrite.hpp"
#include "acc/ir/term.hpp"

namespace larmor::acc {
namespace {

// f'(a), for a function f of one argument.
Term slope_of(Op op, Term a, Term f) {
    const Term one = a.number(1);
    switch (op) {
        case Op::neg: return -one;
        case Op::table: {
            const auto* table =
                dynamic_cast<const DataTable*>(f.graph->table_of((*f.graph)[f.id]).get());
            if (table == nullptr || !table->derivative) return a.number(0);
            return {f.graph, f.graph->table(table->derivative, a.id)};
        }
        case Op::abs: return (a < a.number(0)).choose(-one, one);
        case Op::sqrt: return a.number(0.5) / f;
        case Op::exp: return f;
        case Op::expm1: return f + one;
        case Op::log: return one / a;
        case Op::log1p: return one / (one + a);
        case Op::log10: return a.number(std::numbers::log10e) / a;
        case Op::sin: return a.of(Op::cos);
        case Op::cos: return -a.of(Op::sin);
        case Op::tan: return one + f * f;
        case Op::asin: return one / (one - a * a).of(Op::sqrt);
        case Op::acos: return -one / (one - a * a).of(Op::sqrt);
        case Op::atan: return one / (one + a * a);
        case Op::sinh: return a.of(Op::cosh);
        case Op::cosh: return a.of(Op::sinh);
        case Op::tanh: return one - f * f;
        case Op::erf: return a.number(2 * std::numbers::inv_sqrtpi) * (-(a * a)).of(Op::exp);
        default: return a.number(0);
    }
}

// Of f = op(in...), given the operands' derivatives.
Term derivative_of(Op op, Term f, const std::array<Term, 3>& in,
                   const std::array<Term, 3>& slopes) {
    const auto [a, b, c] = in;
    const auto [da, db, dc] = slopes;
    switch (op) {
        case Op::add: return da + db;
        case Op::sub: return da - db;
        case Op::mul: return da * b + a * db;
        case Op::div: return (da - f * db) / b;
        case Op::reduce_sum: return da * a.number(static_cast<double>(a.graph->cells().product()));
        case Op::reduce_max:
        case Op::partial_mean: return da;
        case Op::fma: return da * b + a * db + dc;
        case Op::select: return a.choose(db, dc);
        case Op::min:
        case Op::lesser: return (a < b).choose(da, db);
        case Op::max:
        case Op::greater: return (b < a).choose(da, db);
        case Op::pow: return b * a.with(Op::pow, b - a.number(1)) * da + f * a.of(Op::log) * db;
        case Op::atan2: return (da * b - a * db) / (a * a + b * b);
        default: return slope_of(op, a, f) * da;
    }
}

}  // namespace

std::vector<NodeId> differentiate(Graph& graph, std::span<const NodeId> roots, NodeId leaf,
                                  Change change) {
    const Term zero{&graph, graph.constant(0)};
    std::unordered_map<NodeId, Term> slopes{{leaf, zero.number(1)}};  // those that aren't zero
    const auto slope = [&](NodeId id) { return slopes.contains(id) ? slopes.at(id) : zero; };
    for (const NodeId id : reachable(graph, roots)) {
        const Node node = graph[id];
        const auto [a, b, c] = node.in;
        if (is_reduction(node.op) && change == Change::in_one_cell) continue;
        if (is_condition(node.op) ||
            !(slopes.contains(a) || slopes.contains(b) || slopes.contains(c)))
            continue;
        slopes.emplace(
            id, derivative_of(node.op, {&graph, id}, {{{&graph, a}, {&graph, b}, {&graph, c}}},
                              {slope(a), slope(b), slope(c)}));
    }
    std::vector<NodeId> found;
    found.reserve(roots.size());
    for (const NodeId root : roots) found.push_back(slope(root).id);
    return found;
}

}  // namespace larmor::acc
