#include "acc/ir/phases.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "acc/ir/min_cut.hpp"
#include "acc/ir/rewrite.hpp"

namespace larmor::acc {
namespace {

// Choosing the best field to take next costs a cut for each, so with many only so many are tried.
constexpr std::size_t most_fields_tried = 8;

struct Task {
    NodeId node;
    std::vector<int> operands, users;  // other tasks
    std::vector<FieldId> stencils;     // the fields whose neighbours it loads
    bool is_root = false;
};

class Splitter {
public:
    Splitter(const Graph& graph, std::span<const NodeId> roots) {
        std::unordered_map<NodeId, int> task_of;
        for (const NodeId id : reachable(graph, roots)) {
            const Node& node = graph[id];
            if (!node.depends_on(on_fields | on_random)) continue;
            if (node.op == Op::load || node.op == Op::neg) continue;
            Task task{.node = id};
            for (const NodeId signed_operand : node.operands()) {
                const NodeId operand = without_sign(graph, signed_operand);
                if (const auto found = task_of.find(operand); found != task_of.end()) {
                    task.operands.push_back(found->second);
                    tasks_[found->second].users.push_back(size());
                } else if (graph[operand].op == Op::load && graph[operand].offset != Int3{}) {
                    task.stencils.push_back(graph[operand].id);
                    waiting_.insert(graph[operand].id);
                }
            }
            task_of.emplace(id, size());
            tasks_.push_back(std::move(task));
        }
        for (const NodeId root : roots) {
            const auto found = task_of.find(without_sign(graph, root));
            if (found != task_of.end()) tasks_[found->second].is_root = true;
        }
        placed_.resize(tasks_.size());
    }

    std::vector<Phase> split() && {
        std::vector<Phase> phases;
        while (waiting_.size() > 1) {
            const auto [field, cut] = best_next_field();
            waiting_.erase(field);
            Phase phase{field, place(cut.source_side)};
            if (!phase.nodes.empty()) phases.push_back(std::move(phase));
        }
        Phase last{.nodes = place(std::vector<bool>(tasks_.size(), true))};
        if (!waiting_.empty()) last.field = *waiting_.begin();
        phases.push_back(std::move(last));
        return phases;
    }

private:
    int size() const { return static_cast<int>(tasks_.size()); }

    std::pair<FieldId, FlowNetwork::Cut> best_next_field() const {
        std::vector<std::pair<FieldId, FlowNetwork::Cut>> cuts;
        for (const FieldId field : waiting_) {
            if (cuts.size() < most_fields_tried) cuts.emplace_back(field, cut_after(field));
        }
        return std::ranges::min(cuts, {}, [](const auto& entry) { return entry.second.size; });
    }

    // Vertex t is task t, and vertex size() + t its value on the way to later users. The source
    // side is what runs by the end of the field's phase.
    FlowNetwork::Cut cut_after(FieldId field) const {
        const int source = 2 * size(), sink = source + 1;
        const auto must_wait = [&](FieldId read) {
            return read != field && waiting_.contains(read);
        };
        FlowNetwork network(sink + 1);
        std::vector<bool> blocked(tasks_.size());
        for (int t = 0; t < size(); ++t) {
            const Task& task = tasks_[t];
            blocked[t] =
                std::ranges::any_of(task.stencils, must_wait) ||
                std::ranges::any_of(task.operands, [&](int in) -> bool { return blocked[in]; });
            if (blocked[t]) {
                network.connect(t, sink, FlowNetwork::unlimited);
                continue;
            }
            if (placed_[t] || !task.stencils.empty() || task.is_root) {
                network.connect(source, t, FlowNetwork::unlimited);
            }
            if (placed_[t] &&
                std::ranges::all_of(task.users, [&](int user) { return placed_[user]; }))
                continue;
            for (const int in : task.operands) network.connect(t, in, FlowNetwork::unlimited);
            network.connect(t, size() + t, 1);
            for (const int user : task.users) {
                network.connect(size() + t, user, FlowNetwork::unlimited);
            }
        }
        return std::move(network).min_cut(source, sink);
    }

    std::vector<NodeId> place(const std::vector<bool>& chosen) {
        std::vector<NodeId> nodes;
        for (int t = 0; t < size(); ++t) {
            if (chosen[t] && !placed_[t]) nodes.push_back(tasks_[t].node);
            placed_[t] = placed_[t] || chosen[t];
        }
        return nodes;
    }

    std::vector<Task> tasks_;  // each after its operands
    std::vector<bool> placed_;
    std::set<FieldId> waiting_;
};

}  // namespace

NodeId without_sign(const Graph& graph, NodeId node) {
    while (graph[node].op == Op::neg) node = graph[node].in[0];
    return node;
}

std::vector<Phase> split_into_phases(const Graph& graph, std::span<const NodeId> roots) {
    return Splitter(graph, roots).split();
}

}  // namespace larmor::acc
