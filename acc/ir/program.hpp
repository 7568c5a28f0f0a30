#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acc/ir/equations.hpp"
#include "acc/ir/ghosts.hpp"
#include "acc/ir/task.hpp"

namespace larmor::acc {

// The i-th value is stored as the field numbered i after the model's last.
struct Sample {
    TaskList list;
    std::vector<std::string> names;
};

// Partial means over the same axes, which are taken together.
struct MeanGroup {
    static constexpr std::size_t capacity = 16;
    std::uint8_t kept = 0;        // the axes that they vary along, as Dependence
    std::vector<NodeId> means;    // unshifted
    std::vector<FieldId> fields;  // that hold their operands
};

// A workload as kernels and lists of tasks, for any device and decomposition.
struct Program {
    Equations equations;
    std::vector<Kernel> kernels;

    // The first fills the state's ghost cells, and the others those of each round of aux fields.
    // There are none without walls.
    std::vector<GhostFill> ghost_fills;
    std::vector<MeanGroup> mean_groups;
    std::vector<ParticleKernel> particle_kernels;

    // The step and the inspection look for values that aren't finite. They report whether each
    // requirement is broken, and then any `time_step` with the equations' `source_step`.
    TaskList step, inspection, initial;
    std::vector<TaskList> measurements;
    std::vector<Sample> samples;
    // The first gives particles their initial values and their ranks, once the fields have theirs.
    // The others leave the values that trajectories record, by species.
    TaskList particle_start;
    std::vector<TaskList> particle_records;

    std::optional<NodeId> time_step;
    bool lags_time_step = true;  // if not, a step reports on its result and not on its start

    // For comparison: exchanges then include the edges and corners that nothing reads.
    bool whole_halos = false;

    std::vector<std::string> warnings;

    std::vector<TaskList*> lists();
    std::vector<const TaskList*> lists() const;

    // A kernel over the program's graph, with no work yet. Its name is made distinct.
    Kernel new_kernel(const std::string& name) const;
    const Kernel& kernel_named(const std::string& name) const;
    std::vector<int> step_kernels() const;  // each once

    Footprint halos_of(const Exchange& exchange) const;
    std::vector<Footprint> step_exchanges() const;  // in order
    // All that a step reads: the traffic that a decomposition should keep small.
    Footprint step_footprint() const;
    // The halo that every field has.
    Int3 halo() const;
};

}  // namespace larmor::acc
