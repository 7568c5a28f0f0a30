#pragma once

#include "grid/decomposition.hpp"
#include "run/setup/problem.hpp"

namespace larmor {

// What a rank sends in one step, beside halos.
struct WideTraffic {
    std::int64_t solves = 0;
    double transform_bytes = 0;
    double particle_bytes = 0;  // for evenly spread particles that cross a cell in a step
};

WideTraffic wide_traffic(const Problem& problem, const Decomposition& decomposition);

// Empty if nothing is sent.
std::string describe(const WideTraffic& traffic);

}  // namespace larmor
