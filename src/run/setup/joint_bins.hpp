#pragma once

#include <array>

#include "acc/ir/graph.hpp"
#include "analysis/histogram.hpp"

namespace larmor {

// The number of a cell's bin in the joint histogram of two values, with the first fastest. It is -1
// outside the ranges and NaN if either value is, so a plain histogram of it is the joint one.
acc::NodeId joint_bin(acc::Graph& graph, std::array<acc::NodeId, 2> values,
                      const std::array<Binning, 2>& binnings);

}  // namespace larmor
