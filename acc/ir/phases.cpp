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

// Some of the fields taken, in one order.
struct PartialSplit {
    std::vector<Phase> phases;
    std::vector<bool> placed;  // by task
    std::set<FieldId> waiting;
    std::int64_t burden = 0;  // the squares of the cuts so far, so that the widest counts most
};

bool is_slow(Op op) { return op == Op::div || op == Op::sqrt; }

std::unordered_map<NodeId, int> slow_depths(const Graph& graph, std::span<const NodeId> nodes) {
    std::unordered_map<NodeId, int> depths;
    for (const NodeId id : nodes) {
        int depth = 0;
        for (const NodeId operand : graph[id].operands()) {
            const auto found = depths.find(without_sign(graph, operand));
            if (found != depths.end()) depth = std::max(depth, found->second);
        }
        depths.emplace(id, depth + (is_slow(graph[id].op) ? 1 : 0));
    }
    return depths;
}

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
                    add_operand(task, found->second);
                } else if (graph[operand].op == Op::load && graph[operand].offset != Int3{}) {
                    task.stencils.push_back(graph[operand].id);
                    stencil_fields_.insert(graph[operand].id);
                }
            }
            task_of.emplace(id, size());
            tasks_.push_back(std::move(task));
        }
        for (const NodeId root : roots) {
            const auto found = task_of.find(without_sign(graph, root));
            if (found != task_of.end()) tasks_[found->second].is_root = true;
        }
    }

    // Takes the slow operations of each depth for the stencil of a field with that number.
    Splitter(const Graph& graph, const Phase& phase) {
        const std::unordered_map<NodeId, int> depths = slow_depths(graph, phase.nodes);
        std::unordered_map<NodeId, int> task_of;
        for (const NodeId id : phase.nodes) {
            Task task{.node = id};
            for (const NodeId operand : graph[id].operands()) {
                const auto found = task_of.find(without_sign(graph, operand));
                if (found != task_of.end()) add_operand(task, found->second);
            }
            if (is_slow(graph[id].op)) {
                task.stencils = {depths.at(id)};
                stencil_fields_.insert(depths.at(id));
            }
            task_of.emplace(id, size());
            tasks_.push_back(std::move(task));
        }
    }

    std::vector<Phase> split_in_order() const {
        PartialSplit split{.placed = std::vector<bool>(tasks_.size()), .waiting = stencil_fields_};
        while (split.waiting.size() > 1) {
            split.waiting.erase(split.waiting.begin());
            split.phases.push_back({.nodes = place(split, cut_before_waiting(split).source_side)});
        }
        split.phases.push_back({.nodes = place(split, std::vector<bool>(tasks_.size(), true))});
        return std::move(split.phases);
    }

    std::vector<Phase> split(std::size_t breadth) const {
        std::vector<PartialSplit> best{
            {.placed = std::vector<bool>(tasks_.size()), .waiting = stencil_fields_}};
        while (best.front().waiting.size() > 1) best = take_one_more_field(best, breadth);

        PartialSplit& split = best.front();
        Phase last{.nodes = place(split, std::vector<bool>(tasks_.size(), true))};
        if (!split.waiting.empty()) last.field = *split.waiting.begin();
        split.phases.push_back(std::move(last));
        return std::move(split.phases);
    }

private:
    int size() const { return static_cast<int>(tasks_.size()); }

    void add_operand(Task& newest, int operand) {
        newest.operands.push_back(operand);
        tasks_[operand].users.push_back(size());
    }

    // `splits` and the result are sorted by burden, so the first way to a set of fields is its
    // best.
    std::vector<PartialSplit> take_one_more_field(const std::vector<PartialSplit>& splits,
                                                  std::size_t breadth) const {
        std::vector<PartialSplit> longer;
        std::set<std::set<FieldId>> reached;
        for (const PartialSplit& before : splits) {
            for (std::size_t tried = 0; const FieldId field : before.waiting) {
                if (++tried > most_fields_tried) break;
                std::set<FieldId> waiting = before.waiting;
                waiting.erase(field);
                if (!reached.insert(waiting).second) continue;
                PartialSplit& split = longer.emplace_back(before);
                split.waiting = std::move(waiting);
                const FlowNetwork::Cut cut = cut_before_waiting(split);
                split.burden += std::int64_t{cut.size} * cut.size;
                Phase phase{field, place(split, cut.source_side)};
                if (!phase.nodes.empty()) split.phases.push_back(std::move(phase));
            }
        }
        std::ranges::stable_sort(longer, {}, &PartialSplit::burden);
        longer.resize(std::min(longer.size(), breadth));
        return longer;
    }

    // Vertex t is task t, and vertex size() + t its value on the way to later users. The source
    // side is what runs before the fields that still wait.
    FlowNetwork::Cut cut_before_waiting(const PartialSplit& split) const {
        const int source = 2 * size(), sink = source + 1;
        const auto must_wait = [&](FieldId read) { return split.waiting.contains(read); };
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
            if (split.placed[t] || !task.stencils.empty() || task.is_root) {
                network.connect(source, t, FlowNetwork::unlimited);
            }
            if (split.placed[t] &&
                std::ranges::all_of(task.users, [&](int user) { return split.placed[user]; }))
                continue;
            for (const int in : task.operands) network.connect(t, in, FlowNetwork::unlimited);
            network.connect(t, size() + t, 1);
            for (const int user : task.users) {
                network.connect(size() + t, user, FlowNetwork::unlimited);
            }
        }
        return std::move(network).min_cut(source, sink);
    }

    std::vector<NodeId> place(PartialSplit& split, const std::vector<bool>& chosen) const {
        std::vector<NodeId> nodes;
        for (int t = 0; t < size(); ++t) {
            if (chosen[t] && !split.placed[t]) nodes.push_back(tasks_[t].node);
            split.placed[t] = split.placed[t] || chosen[t];
        }
        return nodes;
    }

    std::vector<Task> tasks_;  // each after its operands
    std::set<FieldId> stencil_fields_;
};

}  // namespace

NodeId without_sign(const Graph& graph, NodeId node) {
    while (graph[node].op == Op::neg) node = graph[node].in[0];
    return node;
}

std::vector<Phase> split_into_phases(const Graph& graph, std::span<const NodeId> roots,
                                     std::size_t breadth) {
    return Splitter(graph, roots).split(breadth);
}

int slow_depth(const Graph& graph, std::span<const NodeId> nodes) {
    int deepest = 0;
    for (const auto& [node, depth] : slow_depths(graph, nodes)) deepest = std::max(deepest, depth);
    return deepest;
}

std::vector<Phase> split_slow_chains(const Graph& graph, const Phase& phase) {
    std::vector<Phase> parts = Splitter(graph, phase).split_in_order();
    parts.front().field = phase.field;
    return parts;
}

std::vector<std::vector<NodeId>> independent_groups(const Graph& graph,
                                                    std::span<const NodeId> roots) {
    struct Group {
        std::vector<NodeId> roots;
        std::set<NodeId> work;
    };
    std::vector<Group> groups;
    for (const NodeId root : roots) {
        Group joined{.roots = {root}};
        for (const NodeId id : reachable(graph, {&root, 1})) {
            const bool is_work = graph[id].op != Op::load && graph[id].op != Op::neg;
            if (is_work && graph[id].depends_on(on_fields | on_random)) joined.work.insert(id);
        }
        std::erase_if(groups, [&](Group& group) {
            const auto is_shared = [&](NodeId id) { return joined.work.contains(id); };
            if (std::ranges::none_of(group.work, is_shared)) return false;
            joined.roots.insert(joined.roots.begin(), group.roots.begin(), group.roots.end());
            joined.work.merge(group.work);
            return true;
        });
        groups.push_back(std::move(joined));
    }
    std::vector<std::vector<NodeId>> found;
    found.reserve(groups.size());
    for (Group& group : groups) found.push_back(std::move(group.roots));
    return found;
}

}  // namespace larmor::acc
