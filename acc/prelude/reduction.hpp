// Reductions as integers, which combine to the same bits in any order.
//
// Each reduction has a word that starts at 0 and takes the largest value offered: the key of a
// maximum, the key of a sum's largest magnitude, or the mark of the first cell that isn't finite.
// After all of those come the limbs of the sums, which add up modulo 2^64.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

constexpr u64 key_sign = u64{1} << 63;

// Ordered as the values are, with NaN above all and one key for both zeros.
LARMOR_FN u64 key_of(double value) {
    if (value != value) return ~u64{0};
    const u64 bits = to_bits(value + 0.0);
    return (bits & key_sign) != 0 ? ~bits : bits | key_sign;
}

LARMOR_FN double value_of_key(u64 key) {
    return from_bits((key & key_sign) != 0 ? key & ~key_sign : ~key);
}

// Earlier cells get larger marks, and none gets 0. It is its own inverse.
LARMOR_FN u64 mark_of(u64 cell_number) { return ~cell_number; }

constexpr int limb_count = 3;

// Adds a value to a fixed-point sum. The host chooses a scale that brings every value below
// 2^LimbBits, and few enough bits that a limb cannot overflow.
template <int LimbBits, class Doubles, class Words>
LARMOR_FN void add_to_limbs(Words (&limbs)[limb_count], Doubles scaled) {
    constexpr double rounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
    for (Words& limb : limbs) {
        const Doubles shifted = scaled + rounder;
        limb += to_bits(shifted) - to_bits(rounder);
        scaled = (scaled - (shifted - rounder)) * static_cast<double>(u64{1} << LimbBits);
    }
}

}  // namespace larmor::prelude
