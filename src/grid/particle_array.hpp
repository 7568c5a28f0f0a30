#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace larmor {

// One variable of a species of particles, as files hold it: in the order of identity.
struct ParticleDataset {
    std::string species, name;
    std::int64_t count = 0;
    int width = 1;  // or 3 for a vector

    std::string path() const { return species + "/" + name; }
};

// The first identity in a rank's share of a dataset. The shares are equal runs, in the ranks'
// order.
constexpr std::int64_t first_of_share(std::int64_t count, int rank, int ranks) {
    return count / ranks * rank + count % ranks * rank / ranks;
}

// One rank's share.
struct ParticleArray {
    ParticleDataset dataset;
    std::int64_t first = 0;
    std::vector<double> values;

    // The particle's identity.
    std::optional<std::int64_t> first_not_finite() const {
        const auto bad =
            std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
        return bad == values.end() ? std::nullopt
                                   : std::optional(first + (bad - values.begin()) / dataset.width);
    }
};

inline std::vector<ParticleDataset> datasets_of(const std::vector<ParticleArray>& arrays) {
    std::vector<ParticleDataset> datasets;
    datasets.reserve(arrays.size());
    for (const ParticleArray& array : arrays) datasets.push_back(array.dataset);
    return datasets;
}

}  // namespace larmor
