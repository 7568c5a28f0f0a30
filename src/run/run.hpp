#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "run/setup/setup.hpp"
#include "run/stepping/simulation.hpp"

namespace larmor {

struct RunOptions {
    Purpose purpose = Purpose::run;
    std::optional<Checkpoint> resumed;
    Continuation given;         // by the caller, unless it is resumed
    bool must_end = false;      // refuses a case that never would
    bool whole_halos = false;   // sends what no stencil reads, too
    std::optional<Int3> parts;  // in place of parallel.ranks
};

// Owns a run, under every command and the C library: its device, its problem, their layout on the
// ranks, and its state. Each stage does the earlier ones, so a caller may stop at any. It writes no
// file. All but the const members are collective.
class Run {
public:
    // Checks and lowers the case, and holds it against any checkpoint. The log outlives the run.
    Run(Setup setup, RunOptions options, Communicator ranks, Log& log);
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;

    // Splits the grid, and logs the plan.
    const Placement& place();

    // Compiles the kernels and allocates the fields, which the caller then fills.
    Simulation& allocate(bool tune);

    // Allocates, and sets the initial state or reads the checkpoint.
    Simulation& start(bool tune);

    // Gives the fields' memory back to the device.
    void release() { simulation_.reset(); }

    const Communicator& ranks() const { return ranks_; }
    const Hardware& hardware() const { return *hardware_; }
    const Problem& problem() const { return problem_; }

private:
    std::shared_ptr<const Hardware> hardware_;
    Communicator ranks_;
    Log& log_;
    Problem problem_;
    std::optional<Checkpoint> resumed_;
    std::optional<Placement> placement_;
    std::optional<Simulation> simulation_;
};

}  // namespace larmor
