#include "analysis/exact_sums.hpp"

#include <limits>

#include "acc/emit/limbs.hpp"

namespace larmor {

FixedPointBins::FixedPointBins(std::vector<std::int64_t> largest, const Communicator& ranks) {
    constexpr int lowest_exponent = -990;  // keeps the scale finite
    ranks.allreduce(largest, Reduce::max);
    for (const std::int64_t bits : largest) {
        const auto magnitude = std::bit_cast<double>(bits);
        int exponent = 0;
        std::frexp(magnitude, &exponent);
        const double scale = std::ldexp(1.0, limb_bits - std::max(exponent, lowest_exponent));
        bins_.push_back({.scale = std::isfinite(magnitude) ? scale : 0});
    }
}

void FixedPointBins::add(const FixedPointBins& other) {
    for (std::size_t bin = 0; bin < bins_.size(); ++bin) {
        for (int limb = 0; limb < prelude::limb_count; ++limb) {
            bins_[bin].limbs[limb] += other.bins_[bin].limbs[limb];
        }
    }
}

std::vector<double> FixedPointBins::totals(const Communicator& ranks) const {
    std::vector<std::int64_t> limbs;
    for (const Bin& bin : bins_)
        limbs.insert(limbs.end(), std::begin(bin.limbs), std::end(bin.limbs));
    ranks.allreduce(limbs, Reduce::sum);

    std::vector<double> sums;
    for (const Bin& bin : bins_) {
        const std::int64_t* own = &limbs[sums.size() * prelude::limb_count];
        sums.push_back(bin.scale == 0 ? std::numeric_limits<double>::quiet_NaN()
                                      : acc::value_of_limbs(own, limb_bits,
                                                            limb_bits - std::ilogb(bin.scale)));
    }
    return sums;
}

}  // namespace larmor
