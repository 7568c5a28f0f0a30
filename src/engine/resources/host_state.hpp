#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "acc/ir/evaluate.hpp"
#include "acc/ir/task.hpp"

namespace larmor {

// What reductions found, over all ranks.
struct Findings {
    std::map<acc::NodeId, double> values;  // by the reduce node in the program's graph

    struct BadCell {
        acc::FieldId field;
        std::int64_t cell_number;
    };
    std::optional<BadCell> bad_cell;  // the first in the first field that has one

    std::int64_t signal = 0;
};

// What the host knows while a list runs.
struct HostState {
    double time = 0, dt = 0;           // at the list's start
    std::vector<double> free_scalars;  // the slots from acc::first_free_scalar on
    Findings findings;
    std::vector<double> reported;  // by the list's Report

    double scalar(int slot, const acc::Moment& moment) const;
    double time_of_state(acc::Moment moment) const {
        moment.time += moment.lead;
        return scalar(acc::time_scalar, moment);
    }

    // A result that stays on the device is NaN here.
    acc::LeafValues leaf_values(const acc::Moment& moment) const;
};

}  // namespace larmor
