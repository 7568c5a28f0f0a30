#pragma once

#include <cmath>
#include <cstdint>

namespace larmor::acc {

// The sum that prelude::add_to_limbs left in three limbs, of values below 2^exponent.
inline double value_of_limbs(const std::int64_t* limb, int bits, int exponent) {
    const __int128_t upper = __int128_t{limb[0]} * (__int128_t{1} << bits) + limb[1];
    const double total =
        static_cast<double>(upper) + std::ldexp(static_cast<double>(limb[2]), -bits);
    return std::ldexp(total, exponent - 2 * bits);
}

}  // namespace larmor::acc
