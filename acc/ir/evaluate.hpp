#pragma once

#include <functional>
#include <span>
#include <vector>

#include "acc/ir/graph.hpp"

namespace larmor::acc {

// Gives the value of a reduction, or of a leaf that isn't a constant.
using LeafValues = std::function<double(NodeId, const Node&)>;

// Works out nodes on the host, in double precision, one operation after another.
class Evaluator {
public:
    Evaluator(const Graph& graph, std::span<const NodeId> roots);

    std::vector<double> operator()(const LeafValues& leaf_values) const;

private:
    struct Step {
        NodeId id;
        Node node;
        std::array<std::size_t, 3> operand_steps;
        SharedTable table;
    };
    std::vector<Step> steps_;
    std::vector<std::size_t> root_steps_;
};

double evaluate(const Graph& graph, NodeId root, const LeafValues& leaf_values);

}  // namespace larmor::acc
