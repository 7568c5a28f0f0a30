#pragma once

#include <span>
#include <string>
#include <vector>

namespace larmor::acc {

enum class TimeScheme { rk3, ssp_rk2, ssp_rk3 };

std::vector<std::string> time_scheme_names();  // in the order of the enumeration

// At t + time * dt it makes  f + memory * (f - earlier) + weight * dt * rate(f).  In rk3 `earlier`
// is the state before the last substep, and in the others that at the start of the step.
struct Substep {
    double time, memory, weight;
};

std::span<const Substep> substeps_of(TimeScheme scheme);

}  // namespace larmor::acc
