// Counter-based random numbers: a value depends on what it is for, never on who computes it.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

struct RandomWords {
    u32 word[4];
};

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key's first word is its low half.
LARMOR_FN RandomWords philox(RandomWords counter, u64 key) {
    u32 low_key = static_cast<u32>(key);
    u32 high_key = static_cast<u32>(key >> 32);
    for (int round = 0; round < 10; ++round) {
        const u64 first = u64{0xD2511F53} * counter.word[0];
        const u64 second = u64{0xCD9E8D57} * counter.word[2];
        counter = {
            {static_cast<u32>(second >> 32) ^ counter.word[1] ^ low_key, static_cast<u32>(second),
             static_cast<u32>(first >> 32) ^ counter.word[3] ^ high_key, static_cast<u32>(first)}};
        low_key += 0x9E3779B9;
        high_key += 0xBB67AE85;
    }
    return counter;
}

// In [0, 1). The float is the double cut to a multiple of 2^-24: both precisions see one noise.
template <class T>
LARMOR_FN T uniform(u64 seed, u32 stream, i64 cell) {
    const RandomWords random =
        philox({{static_cast<u32>(cell), static_cast<u32>(cell >> 32), stream, 0}}, seed);
    if constexpr (is_single<T>) {
        return static_cast<float>(random.word[0] >> 8) * 0x1p-24F;
    } else {
        return static_cast<double>(((u64{random.word[0]} << 32) | random.word[1]) >> 11) * 0x1p-53;
    }
}

}  // namespace larmor::prelude
