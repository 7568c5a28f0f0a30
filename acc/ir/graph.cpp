#include "acc/ir/graph.hpp"

#include <fmt/core.h>

#include <bit>

#include <algorithm>
#include <cstdlib>
#include "acc/ir/fold.hpp"
#include "acc/ir/rewrite.hpp"
#include "base/error.hpp"

namespace larmor::acc {

bool Node::operator==(const Node& other) const {
    return op == other.op && copy == other.copy && id == other.id && in == other.in &&
           offset == other.offset &&
           std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(other.value);
}

std::optional<int> only_axis_of(const Node& node) {
    for (int axis = 0; axis < 3; ++axis) {
        if (node.dependence == dependence_on_axis(axis)) return axis;
    }
    return std::nullopt;
}

std::size_t Graph::NodeHash::operator()(const Node& node) const {
    auto hash = std::bit_cast<std::uint64_t>(node.value);
    for (const std::int64_t part :
         std::array<std::int64_t, 8>{static_cast<int>(node.op), node.id, node.in[0], node.in[1],
                                     node.in[2], node.offset.x, node.offset.y, node.offset.z}) {
        hash = (std::rotl(hash, 23) ^ static_cast<std::uint64_t>(part)) * 0x9E3779B97F4A7C15U;
    }
    return hash;
}

NodeId Graph::constant(double value) { return intern({.op = Op::constant, .value = value}); }

NodeId Graph::scalar(std::int32_t slot) {
    return intern({.op = Op::scalar, .dependence = on_scalars, .id = slot});
}

NodeId Graph::index(int axis) {
    if (cells_[axis] == 1) return constant(0);
    return intern({.op = Op::index, .dependence = dependence_on_axis(axis), .id = axis});
}

NodeId Graph::load(FieldId field, Copy copy) {
    return intern({.op = Op::load, .copy = copy, .dependence = on_fields, .id = field});
}

NodeId Graph::random(std::int32_t stream) {
    return intern({.op = Op::random, .dependence = on_random, .id = stream});
}

NodeId Graph::apply(Op op, NodeId a, NodeId b, NodeId c) {
    Node node{.op = op, .in = {a, b, c}};
    if (const auto simpler = fold(*this, node)) return *simpler;
    for (const NodeId operand : node.operands()) node.dependence |= nodes_[operand].dependence;
    if (is_reduction(op)) node.dependence = on_reductions;
    return intern(node);
}

std::int32_t Graph::number_of(SharedTable table) {
    const auto number = std::ranges::find(tables_, table) - tables_.begin();
    if (number == std::ssize(tables_)) tables_.push_back(std::move(table));
    return static_cast<std::int32_t>(number);
}

NodeId Graph::table(SharedTable table, NodeId place) {
    if (const auto fixed = constant_value(place)) return constant(table->at(*fixed));
    return intern({.op = Op::table,
                   .dependence = nodes_[place].dependence,
                   .id = number_of(std::move(table)),
                   .in = {place, -1, -1}});
}

NodeId Graph::mean(NodeId value, unsigned axes) {
    unsigned varying = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const unsigned bit = dependence_on_axis(axis);
        if (cells_[axis] > 1 && nodes_[value].depends_on(bit | on_fields | on_random))
            varying |= bit;
    }
    if ((varying & axes) == 0) return value;
    const unsigned kept = varying & ~axes;
    if (kept == 0) {
        const NodeId sum = apply(Op::reduce_sum, value);
        return apply(Op::div, sum, constant(static_cast<double>(cells_.product())));
    }
    return intern({.op = Op::partial_mean,
                   .dependence = static_cast<std::uint8_t>(on_reductions | kept),
                   .id = static_cast<std::int32_t>(on_position & ~kept),
                   .in = {value, -1, -1}});
}

NodeId Graph::unshifted(NodeId reduction) const {
    Node node = nodes_[reduction];
    node.offset = {};
    return known_.at(node);
}

// Stored fields wrap round a periodic axis, whereas a coordinate counts on past the box.
bool Graph::repeats_along(NodeId value, int axis) const {
    const auto is_uniform = [&](NodeId id) {
        return !nodes_[id].depends_on(dependence_on_axis(axis));
    };
    const auto is_coordinate = [&](NodeId id) {
        return nodes_[id].op == Op::index && !is_uniform(id);
    };
    return periodic_.at(axis) &&
           std::ranges::none_of(reachable(*this, {&value, 1}, is_uniform), is_coordinate);
}

// Every rank has all of a mean along one axis. Any other is taken anew, of the shifted operand.
NodeId Graph::shift_mean(NodeId mean, Int3 offset) {
    Node moved = nodes_[mean];
    for (int axis = 0; axis < 3; ++axis) {
        if (moved.depends_on(dependence_on_axis(axis))) moved.offset[axis] += offset[axis];
    }
    for (int axis = 0; axis < 3; ++axis) {
        if ((moved.dependence & on_position) == dependence_on_axis(axis) &&
            std::abs(moved.offset[axis]) <= most_mean_shift && repeats_along(moved.in[0], axis)) {
            return intern(moved);
        }
    }
    return this->mean(shift(moved.in[0], moved.offset), moved.id);
}

NodeId Graph::shift(NodeId node, Int3 offset) {
    for (int axis = 0; axis < 3; ++axis) {
        if (cells_[axis] == 1) offset[axis] = 0;
    }
    if (offset == Int3{}) return node;

    auto& shifted = shifted_[offset];
    const auto is_settled = [&](NodeId id) {
        return !nodes_[id].depends_on(on_cell) || shifted.contains(id);
    };
    const auto result = [&](NodeId id) { return shifted.contains(id) ? shifted.at(id) : id; };
    const auto is_opaque = [&](NodeId id) { return is_settled(id) || is_reduction(nodes_[id].op); };
    for (const NodeId id : reachable(*this, std::span(&node, 1), is_opaque)) {
        if (is_settled(id)) continue;
        if (nodes_[id].op == Op::partial_mean) {
            shifted.emplace(id, shift_mean(id, offset));
            continue;
        }
        Node moved = nodes_[id];
        if (moved.op == Op::index || moved.op == Op::tabulated) {
            const int axis = only_axis_of(moved).value();
            moved.offset[axis] += offset[axis];
        } else if (is_leaf(moved.op)) {
            moved.offset = moved.offset + offset;
        }
        for (int i = 0; i < operation(moved.op).arity; ++i) moved.in[i] = result(moved.in[i]);
        shifted.emplace(id, remake(*this, moved));
    }
    return result(node);
}

NodeId Graph::intern(Node node) {
    if (const auto found = known_.find(node); found != known_.end()) return found->second;
    if (size() == max_nodes) {
        throw InputError(fmt::format(
            "the model expands to more than {} operations; store nested stencils in aux fields",
            max_nodes));
    }
    known_.emplace(node, size());
    nodes_.push_back(node);
    return size() - 1;
}

std::optional<double> Graph::constant_value(NodeId node) const {
    if (nodes_[node].op != Op::constant) return std::nullopt;
    return nodes_[node].value;
}

}  // namespace larmor::acc
