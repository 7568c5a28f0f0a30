#pragma once

#include "acc/ir/graph.hpp"

namespace larmor::acc {

// A node with operators, so that a pass's rules read as formulas.
struct Term {
    Graph* graph;
    NodeId id;

    Term of(Op op) const { return {graph, graph->apply(op, id)}; }
    Term with(Op op, Term other) const { return {graph, graph->apply(op, id, other.id)}; }
    Term number(double value) const { return {graph, graph->constant(value)}; }
    Term choose(Term if_true, Term if_false) const {
        return {graph, graph->apply(Op::select, id, if_true.id, if_false.id)};
    }

    Term operator-() const { return of(Op::neg); }
    Term operator+(Term other) const { return with(Op::add, other); }
    Term operator-(Term other) const { return with(Op::sub, other); }
    Term operator*(Term other) const { return with(Op::mul, other); }
    Term operator/(Term other) const { return with(Op::div, other); }
    Term operator<(Term other) const { return with(Op::less, other); }
};

}  // namespace larmor::acc
