#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "acc/ir/axis_table.hpp"
#include "acc/ir/operation.hpp"
#include "base/int3.hpp"

namespace larmor::acc {

using NodeId = std::int32_t;   // operands always have lower ids than their users
using FieldId = std::int32_t;  // the index of a scalar field or of one component

// Which copy of a field is meant. Models see only the current one. A kernel writes the next, which
// until then holds the state before the current one. ssp_rk3 also keeps the state at the step's
// start.
enum class Copy : std::uint8_t { current, next, start };

// The run-time scalars that every model has. Others are numbered on from `first_free_scalar`.
enum ScalarSlot : std::int32_t {
    time_scalar,
    time_step_scalar,
    memory_scalar,  // this and the next are a substep's coefficients: see Substep
    weight_scalar,
    start_time_scalar,  // of the step
    first_free_scalar,
};

// What a value depends on, as a set of bits.
enum Dependence : std::uint8_t {
    on_x = 1,
    on_y = 2,
    on_z = 4,
    on_fields = 8,
    on_random = 16,
    on_scalars = 32,
    on_reductions = 64,  // a reduction hides all but the axes that it keeps
    on_particles = 128,  // it has a value for each particle, and none in a cell
    on_position = on_x | on_y | on_z,
    on_cell = on_position | on_fields | on_random,
};

constexpr std::uint8_t dependence_on_axis(int axis) { return on_x << axis; }

struct Node {
    Op op = Op::constant;
    Copy copy = Copy::current;  // load
    std::uint8_t dependence = 0;
    // The field, axis, scalar slot, random stream, mean, table or argument that it reads. For a
    // partial mean, the axes that it is over, as Dependence.
    std::int32_t id = 0;
    std::array<NodeId, 3> in{-1, -1, -1};
    Int3 offset;       // load, index, random, lookup, tabulated, partial_mean
    double value = 0;  // constant

    std::span<const NodeId> operands() const {
        return {in.data(), static_cast<std::size_t>(operation(op).arity)};
    }
    bool depends_on(unsigned any_of) const { return (dependence & any_of) != 0; }
    bool operator==(const Node& other) const;
};

// Of a value that depends on the position along one axis, and on nothing else.
std::optional<int> only_axis_of(const Node& node);

// Scalar dataflow for one cell. Equal expressions are one node, and nodes are simplified as they
// are made (see fold.hpp), so whatever is constant can be read off at once.
class Graph {
public:
    // Shifts along an axis of one cell have no effect.
    explicit Graph(Int3 cells, std::array<bool, 3> periodic = {})
        : cells_(cells), periodic_(periodic) {}

    NodeId constant(double value);  // also the conditions false and true, as 0 and 1
    NodeId scalar(std::int32_t slot);
    NodeId index(int axis);  // the cell's number along an axis of the whole grid, from 0
    NodeId load(FieldId field, Copy copy = Copy::current);
    NodeId random(std::int32_t stream);  // in [0, 1), from the seed, the stream and the cell
    NodeId apply(Op op, NodeId a, NodeId b = -1, NodeId c = -1);

    // For an AxisTable, `place` is a function of one index.
    NodeId table(SharedTable table, NodeId place);
    const SharedTable& table_of(const Node& node) const { return tables_.at(node.id); }
    std::int32_t number_of(SharedTable table);  // for Node::id

    // The mean over some axes, given as Dependence.
    NodeId mean(NodeId value, unsigned axes);
    NodeId unshifted(NodeId reduction) const;

    // The value that `node` has `offset` cells away.
    NodeId shift(NodeId node, Int3 offset);

    // Adds a node exactly as given, or finds its equal.
    NodeId intern(Node node);

    // References are valid until the next node is made.
    const Node& operator[](NodeId node) const { return nodes_[node]; }
    std::optional<double> constant_value(NodeId node) const;
    NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
    Int3 cells() const { return cells_; }

    // Making one more node throws InputError.
    static constexpr NodeId max_nodes = 1'000'000;
    // A mean that varies along one periodic axis is worked out once for shifts up to this.
    static constexpr std::int64_t most_mean_shift = 32;

private:
    struct NodeHash {
        std::size_t operator()(const Node& node) const;
    };

    NodeId shift_mean(NodeId mean, Int3 offset);
    bool repeats_along(NodeId value, int axis) const;

    Int3 cells_;
    std::array<bool, 3> periodic_;
    std::vector<Node> nodes_;
    std::vector<SharedTable> tables_;
    std::unordered_map<Node, NodeId, NodeHash> known_;
    std::map<Int3, std::unordered_map<NodeId, NodeId>> shifted_;
};

}  // namespace larmor::acc
