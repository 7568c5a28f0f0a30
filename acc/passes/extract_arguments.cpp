#include "acc/passes/extract_arguments.hpp"

#include <algorithm>
#include "acc/ir/rewrite.hpp"
#include "acc/passes/separate_axes.hpp"
#include "base/error.hpp"

namespace larmor::acc {

namespace {

NodeId look_up(const Graph& source, NodeId mean, Kernel& kernel) {
    const NodeId table = source.unshifted(mean);
    const auto number = std::ranges::find(kernel.means, table) - kernel.means.begin();
    if (number == std::ssize(kernel.means)) kernel.means.push_back(table);
    return kernel.graph.intern({.op = Op::lookup,
                                .dependence = source[mean].dependence,
                                .id = static_cast<std::int32_t>(number),
                                .offset = source[mean].offset});
}

}  // namespace

void extract_arguments(const Graph& source, Kernel& kernel, bool tabulates) {
    const auto as_argument = [&](NodeId id) -> std::optional<NodeId> {
        const Node& node = source[id];
        if (node.depends_on(on_particles)) {
            throw InputError(
                "a value of each particle is used where one of each cell is wanted; bring it to "
                "the grid with deposit(), or take its mean()");
        }
        if (node.op == Op::partial_mean) return look_up(source, id, kernel);
        if ((tabulates || node.op == Op::table) && only_axis_of(node) && !is_condition(node.op) &&
            node.op != Op::neg) {
            kernel.tables.push_back(id);
            return kernel.graph.intern({.op = Op::tabulated,
                                        .dependence = node.dependence,
                                        .id = static_cast<std::int32_t>(kernel.tables.size() - 1)});
        }
        if (node.dependence == 0 || node.depends_on(on_cell) || is_condition(node.op)) {
            return std::nullopt;
        }
        const auto number = static_cast<std::int32_t>(kernel.arguments.size());
        kernel.arguments.push_back(id);
        return kernel.graph.intern({.op = Op::argument, .dependence = on_scalars, .id = number});
    };
    kernel.graph = Graph(source.cells());
    kernel.set_roots(rewrite(source, kernel.roots(), kernel.graph, {.replace = as_argument}));
}

void extract_arguments(Equations& equations, Kernel& kernel) {
    const bool tabulates = !equations.geometry.is_uniform();
    if (tabulates) kernel.set_roots(separate_axes(equations.graph, kernel.roots()));
    extract_arguments(equations.graph, kernel, tabulates);
}

}  // namespace larmor::acc
