#pragma once

#include <span>
#include <vector>

#include "acc/ir/equations.hpp"

namespace larmor::acc {

// What must be ready before some values can be computed, in rounds. Nothing in a round needs
// anything else in it.
struct Rounds {
    using Reductions = std::vector<std::vector<NodeId>>;  // innermost first, and unshifted

    std::vector<std::vector<FieldId>> aux_fields;
    std::vector<Reductions> before_aux;  // for each round of those
    Reductions reductions;               // after all the aux fields
    std::vector<NodeId> outermost;       // the last round that only reported values need
};

// `stored` are values in each cell, and `reported` those of the whole grid.
Rounds rounds_before(const Equations& equations, std::span<const NodeId> stored,
                     std::span<const NodeId> reported = {});

// By field: 0 for the state, and for an aux field the number of its round, from 1.
std::vector<std::size_t> levels_of_fields(const Equations& equations);

}  // namespace larmor::acc
