#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "comm/communicator.hpp"

namespace larmor {

struct Binning {
    std::int64_t bins = 100;
    std::optional<std::array<double, 2>> range;  // else from the least finite value to the largest
};

// A bin holds its lower edge, and the last its upper edge too.
struct Histogram {
    std::vector<double> edges;
    std::vector<std::int64_t> counts;
    std::int64_t below = 0, above = 0, nan = 0;
};

// Of all ranks' values, on every rank. Collective.
Histogram histogram_of(std::span<const double> values, const Binning& binning,
                       const Communicator& ranks);

}  // namespace larmor
