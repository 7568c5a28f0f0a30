#include "acc/ir/estimate.hpp"

#include <algorithm>
#include <numeric>

#include "acc/ir/evaluate.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

constexpr std::int64_t samples_on_axis = 17;

bool is_estimable(const Graph& graph, NodeId root) {
    const auto is_beyond_us = [&](NodeId id) {
        const Node& node = graph[id];
        return node.depends_on(on_fields | on_random | on_scalars | on_particles) ||
               (is_reduction(node.op) && graph[node.in[0]].depends_on(on_reductions));
    };
    return !graph[root].depends_on(on_cell) &&
           std::ranges::none_of(reachable(graph, {&root, 1}), is_beyond_us);
}

std::vector<double> sampled_values(const Graph& graph, NodeId node) {
    Int3 counts = min_each(graph.cells(), Int3::all(samples_on_axis));
    for (int axis = 0; axis < 3; ++axis) {
        if (!graph[node].depends_on(dependence_on_axis(axis))) counts[axis] = 1;
    }
    const Evaluator evaluator(graph, {&node, 1});
    std::vector<double> values;
    for (std::int64_t i = 0; i < counts.product(); ++i) {
        const Int3 sample{i % counts.x, i / counts.x % counts.y, i / counts.x / counts.y};
        const auto index = [&](NodeId, const Node& leaf) {
            const int axis = leaf.id;
            const std::int64_t cell =
                (2 * sample[axis] + 1) * graph.cells()[axis] / (2 * counts[axis]);
            return static_cast<double>(cell + leaf.offset[axis]);
        };
        values.push_back(evaluator(index).front());
    }
    return values;
}

}  // namespace

std::optional<double> estimate_from_positions(const Graph& graph, NodeId node) {
    if (!is_estimable(graph, node)) return std::nullopt;
    return evaluate(graph, node, [&](NodeId, const Node& reduction) {
        const std::vector<double> values = sampled_values(graph, reduction.in[0]);
        if (reduction.op == Op::reduce_max) return std::ranges::max(values);
        return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()) *
               static_cast<double>(graph.cells().product());
    });
}

}  // namespace larmor::acc
