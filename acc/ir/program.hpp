#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/ir/ghosts.hpp"
#include "acc/ir/kernel.hpp"

namespace larmor::acc {

// Kernels that run one after another, as indices into Program::kernels. All but the last store aux
// fields or make the inner reductions that later ones need.
using Pass = std::vector<int>;

struct Measurement {
    Pass pass;
    std::vector<NodeId> values;
};

struct Sample {
    Pass pass;  // its last kernel stores the values, in this order
    std::vector<std::string> names;
};

// A workload as kernels, for any device and decomposition.
struct Program {
    Equations equations;
    std::vector<Kernel> kernels;

    // These take a Substep's memory, and its weight times dt, in their scalar slots. The last adds
    // the kicks. All are empty if no field has a rate.
    Pass first_substep, middle_substep, last_substep;
    bool first_substep_inspects = false;  // does the work of `inspection` on the way
    bool lags_time_step = true;           // if not, a step inspects its result and not its start

    Pass replacement;  // the `next` rules
    Pass correction;   // the `fix` rules, which follow each substep and the replacement
    Pass initial;
    Pass inspection;  // looks for values that aren't finite, and finds the time step
    std::optional<NodeId> time_step;
    std::vector<Measurement> measurements;
    std::vector<Sample> samples;

    // The i-th goes with the i-th exchange of any pass. There are none without walls.
    std::vector<GhostFill> ghost_fills;

    // For comparison: footprints then include the edges and corners that nothing reads.
    bool whole_halos = false;

    std::vector<std::string> warnings;

    const Pass& substep(std::size_t index) const;  // as in substeps_of(equations.scheme)
    std::vector<Pass> updates_of_a_step() const;   // in order, each as often as it runs
    std::set<Pass> passes() const;
    Footprint footprint(const Pass& pass) const;
    // The halos to fill before each kernel of a pass: first all that the pass reads of the state,
    // and then those of each aux field as soon as it is stored.
    std::vector<Footprint> exchanges(const Pass& pass) const;
    // What a substep reads: the traffic that a decomposition should keep small.
    Footprint step_footprint() const;
    // The halo that every field has.
    Int3 halo() const;
    // The arrays needed beside the current copy of each field.
    int spare_arrays() const;
};

}  // namespace larmor::acc
