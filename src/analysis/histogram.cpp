#include "analysis/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace larmor {
namespace {

std::array<double, 2> finite_range(std::span<const double> values, const Communicator& ranks) {
    double least = std::numeric_limits<double>::infinity(), most = -least;
    for (const double value : values) {
        if (!std::isfinite(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
    }
    least = ranks.allreduce(least, Reduce::min) + 0.0;  // no -0, which would depend on the order
    most = ranks.allreduce(most, Reduce::max) + 0.0;
    if (least > most) return {0, 1};
    if (least == most) return {least - 0.5, most + 0.5};
    return {least, most};
}

}  // namespace

Histogram histogram_of(std::span<const double> values, const Binning& binning,
                       const Communicator& ranks) {
    const auto [low, high] = binning.range ? *binning.range : finite_range(values, ranks);
    std::vector<double> edges;
    for (std::int64_t i = 0; i <= binning.bins; ++i) {
        const double fraction = static_cast<double>(i) / static_cast<double>(binning.bins);
        edges.push_back(std::lerp(low, high, fraction));
    }

    // Below, the bins, above and NaN. Searching the edges keeps the counts true to them.
    std::vector<std::int64_t> counts(binning.bins + 3);
    const std::int64_t above = binning.bins + 1, nan = binning.bins + 2;
    for (const double value : values) {
        ++counts[std::isnan(value) ? nan
                 : value > high
                     ? above
                     : std::upper_bound(edges.begin(), edges.end() - 1, value) - edges.begin()];
    }
    ranks.allreduce(counts, Reduce::sum);
    return {.edges = std::move(edges),
            .counts = {counts.begin() + 1, counts.begin() + above},
            .below = counts.front(),
            .above = counts[above],
            .nan = counts[nan]};
}

}  // namespace larmor
