#pragma once

#include <gmock/gmock.h>

#include <algorithm>

#include "acc/ir/program.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {

// Equations to write by hand, over the fields a, b and c.
class Sketch : public testing::Test {
protected:
    static constexpr Int3 cells{8, 6, 4};

    NodeId k(double value) { return graph.constant(value); }
    NodeId op(Op kind, NodeId x, NodeId y = -1, NodeId z = -1) {
        return graph.apply(kind, x, y, z);
    }
    NodeId neg(NodeId x) { return op(Op::neg, x); }
    NodeId add(NodeId x, NodeId y) { return op(Op::add, x, y); }
    NodeId sub(NodeId x, NodeId y) { return op(Op::sub, x, y); }
    NodeId mul(NodeId x, NodeId y) { return op(Op::mul, x, y); }

    NodeId add_aux(NodeId definition) {
        equations.fields.push_back({.name = "aux", .definition = definition});
        return graph.load(static_cast<FieldId>(equations.fields.size()) - 1);
    }

    Equations equations{
        .geometry = {.cells = cells}, .graph = Graph(cells), .fields = {{"a"}, {"b"}, {"c"}}};
    Graph& graph = equations.graph;
    const NodeId a = graph.load(0), b = graph.load(1), c = graph.load(2);
    const NodeId t = graph.scalar(time_scalar);
};

inline std::ptrdiff_t count_of(const Kernel& kernel, Op op) {
    return std::ranges::count(reachable(kernel.graph, kernel.roots()), op,
                              [&](NodeId id) { return kernel.graph[id].op; });
}

}  // namespace larmor::acc
