#include "acc/emit/turn.hpp"

#include <utility>

namespace larmor::acc {
namespace {

std::uint8_t turned_dependence(const Node& node, AxisOrder order) {
    unsigned dependence = node.dependence & ~unsigned{on_x | on_y | on_z};
    for (int axis = 0; axis < 3; ++axis) {
        if (node.depends_on(dependence_on_axis(axis))) {
            dependence |= dependence_on_axis(order.turned_axis(axis));
        }
    }
    return static_cast<std::uint8_t>(dependence);
}

}  // namespace

// Distinct nodes stay distinct and nothing is folded, so every node keeps its id.
Kernel turned(Kernel kernel, AxisOrder order) {
    if (order == AxisOrder{}) return kernel;
    Graph graph(order.turned(kernel.graph.cells()));
    for (NodeId id = 0; id < kernel.graph.size(); ++id) {
        Node node = kernel.graph[id];
        node.dependence = turned_dependence(node, order);
        node.offset = order.turned(node.offset);
        if (node.op == Op::index) node.id = order.turned_axis(node.id);
        if (node.op == Op::table) node.id = graph.number_of(kernel.graph.table_of(node));
        graph.intern(node);
    }
    kernel.graph = std::move(graph);
    return kernel;
}

}  // namespace larmor::acc
