// A step, and all else that a run asks of its model, as lists of tasks.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "acc/ir/kernel.hpp"

namespace larmor::acc {

// One of the values that a field takes in a list. The list starts from number 0.
struct Version {
    FieldId field;
    int number;

    friend auto operator<=>(const Version&, const Version&) = default;
};

// The run-time scalars that a task sees.
struct Moment {
    double time = 0;                // after the list's start, in units of dt
    double memory = 0, weight = 0;  // see Substep
    bool has_dt = true;             // if not, dt reads as 0
    double lead = 0;                // the state is so many dt later than `time`

    friend bool operator==(const Moment&, const Moment&) = default;
};

// The kinds of work. A kernel is an index into Program::kernels.

// Fills halos from other ranks and from periodic images.
struct Exchange {
    Footprint halos;
};

// Under shear, fills the halos beyond the x faces from the far side, moved along y.
struct SlideHalos {
    Footprint halos;
};

// Fills the ghost cells beyond walls, by one of Program::ghost_fills.
struct FillGhosts {
    int fill;
};

// Removes the short waves from the rings round a pole, in place. See poles.hpp.
struct FilterRings {
    std::vector<FieldId> fields;
};

// Runs a kernel in every cell.
struct RunKernel {
    int kernel;
};

// Finishes a kernel's reductions over all ranks, and gives their results to the host. If a sum's
// scale didn't suit its values, the kernel runs again.
struct Combine {
    int kernel;
};

// The same on a lone GPU, where the results stay.
struct CombineOnDevice {
    int kernel;
};

// Takes one of Program::mean_groups over all ranks, and leaves its tables on the device.
struct TakeMeans {
    int group;
};

// Works out a kernel's device arguments from the results of other kernels' reductions.
struct Derive {
    int kernel;
    std::vector<int> sources;
};

// Turns what an aux field's definition left in it into the field's value: see SolveKind.
struct Solve {
    FieldId field;
};

// These three run one of Program::particle_kernels. The first does no more.
struct RunOnParticles {
    int kernel;
};

// Spreads each of the kernel's values over the cells round the particles, into an aux field.
struct Deposit {
    int kernel;
    std::vector<FieldId> fields;
};

// Gives the host the sum or the maximum of each of the kernel's values, over all ranks.
struct ReduceParticles {
    int kernel;
    std::vector<NodeId> reductions;
};

// Hands each particle to the rank that owns its cell, and keeps neighbours together in memory.
struct Migrate {
    int species;
};

// Gives the caller values of the whole grid, and any cell that was found not to be finite.
struct Report {
    std::vector<NodeId> values;
};

struct Task {
    std::variant<Exchange, SlideHalos, FillGhosts, FilterRings, RunKernel, Combine, CombineOnDevice,
                 TakeMeans, Derive, Solve, RunOnParticles, Deposit, ReduceParticles, Migrate,
                 Report>
        work;
    std::string part;  // such as "substep 2". The tasks of a part all start from the same state
    Moment moment;

    // By the kernel's name for the array. One that is in both is overwritten in place.
    std::map<Array, Version> reads, writes;
    std::vector<NodeId> needs, gives;  // results of reductions, as their nodes in the graph

    std::optional<int> particle_kernel() const {
        if (const auto* plain = std::get_if<RunOnParticles>(&work)) return plain->kernel;
        if (const auto* deposit = std::get_if<Deposit>(&work)) return deposit->kernel;
        if (const auto* reduce = std::get_if<ReduceParticles>(&work)) return reduce->kernel;
        return std::nullopt;
    }
};

// Running the tasks in this order is right, and so is any order that respects what they read and
// write. The last version of each field is the new state.
struct TaskList {
    std::string name;
    std::vector<Task> tasks;
};

}  // namespace larmor::acc
