#pragma once

#include <string>
#include <vector>

#include "acc/emit/cpu/plan.hpp"

namespace larmor::acc {

// The functions that do a CPU kernel's arithmetic along a piece of a row. Each takes
// (arguments, work, x, y, z, count).
struct Loops {
    std::string text;
    std::vector<std::string> once_a_tile;  // tabulate what depends on x alone
    std::vector<std::string> once_a_row;
    int parked_slots = 0;  // the vectors of Work that they use: for each vector of a row,
    int row_slots = 0;     // and for the row as a whole
};

Loops write_loops(const Kernel& kernel, const LoopPlan& plan, const Layout& layout);

}  // namespace larmor::acc
