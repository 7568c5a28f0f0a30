// sin, cos and tan.
#pragma once

#include "acc/prelude/arithmetic.hpp"

namespace larmor::prelude {

template <class V>
LARMOR_FN Wide<V> half_pi() {
    return is_single<V> ? wide_constant<V>(0x1.921fb6p+0, -0x1.777a5cp-25)
                        : wide_constant<V>(0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54);
}

// x = k π/2 + angle, with |angle| about π/4 at most. `turns` is rounder + k, at least modulo 4.
template <class V>
struct Quadrant {
    V turns;
    Wide<V> angle;
};

// Payne and Hanek's reduction, for finite x >= 1: of 2/π, only 192 bits affect x 2/π modulo 4.
LARMOR_RARE_FN Quadrant<double> split_huge_quadrant(double x) {
    // 2/π in base 2^64, from its integer part on.
    static constexpr u64 two_over_pi[] = {
        0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
        0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
        0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
        0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
        0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
    const u64 significand = (to_bits(x) << 12 >> 12) | (u64{1} << 52);
    const int first_bit = static_cast<int>(to_bits(x) >> 52) - 1075 + 62;
    const int shift = first_bit % 64;
    u64 product[3];  // x 2/π modulo 4 in units of 2^-190, the highest word first
    u64 carry = 0;
    for (int i = 2; i >= 0; --i) {
        const u64* words = two_over_pi + first_bit / 64 + i;
        const u64 window = (words[0] << shift) | (words[1] >> 1 >> (63 - shift));
        product[i] = significand * window + carry;
        carry = multiply_high(significand, window) + (product[i] < carry ? 1 : 0);
    }
    const u64 k = (product[0] + (u64{1} << 61)) >> 62;
    const i64 head = static_cast<i64>(product[0] - (k << 62));
    // In pieces that a double holds exactly, since the leading ones may cancel.
    const Wide<double> fraction = wide(static_cast<double>(head >> 32) * 0x1p-30) +
                                  wide(static_cast<u32>(head) * 0x1p-62) +
                                  wide(static_cast<u32>(product[1] >> 32) * 0x1p-94) +
                                  wide(static_cast<u32>(product[1]) * 0x1p-126) +
                                  wide(static_cast<double>(product[2]) * 0x1p-190);
    return {rounder<double> + static_cast<double>(k), fraction * half_pi<double>()};
}

// Beyond this, three terms of π/2 are too few.
template <class V>
constexpr double huge_angle = is_single<V> ? 0x1p15 : 0x1p30;

template <class V>
LARMOR_LARGE_FN Quadrant<V> with_huge_lanes(V x, Quadrant<V> quadrant) {
    using T = Element<V>;
    for (int i = 0; i < lane_count<V>; ++i) {
        const double value = lane(x, i);
        if (value > huge_angle<V> && value < infinity<double>()) {
            const Quadrant<double> exact = split_huge_quadrant(value);
            const T high = static_cast<T>(exact.angle.high);
            set_lane(quadrant.turns, i, static_cast<T>(exact.turns - rounder<double> + rounder<V>));
            set_lane(quadrant.angle.high, i, high);
            set_lane(quadrant.angle.low, i,
                     static_cast<T>(exact.angle.high - high + exact.angle.low));
        }
    }
    return quadrant;
}

// For x >= 0.
template <class V>
LARMOR_FN Quadrant<V> split_quadrant(V x) {
    const V turns = fma(x, broadcast<V>(/* 2/π */ 0.6366197723675814), broadcast<V>(rounder<V>));
    const V minus_k = broadcast<V>(rounder<V>) - turns;
    const Wide<V> second = exact_product(minus_k, half_pi<V>().low);
    const Wide<V> angle = exact_sum(fma(minus_k, half_pi<V>().high, x), second.high);
    const V third_term = broadcast<V>(is_single<V> ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110);
    const Quadrant<V> quadrant{turns,
                               {angle.high, angle.low + fma(minus_k, third_term, second.low)}};
    if (__builtin_expect(any(x > broadcast<V>(huge_angle<V>)), 0))
        return with_huge_lanes(x, quadrant);
    return quadrant;
}

// The sine and cosine of a quadrant's angle, each as a leading term and the rest.
template <class V>
LARMOR_FN Wide<V> small_sine(Wide<V> angle) {
    const V z = angle.high * angle.high;
    // Fit of (sin(√z)/√z - 1)/z on [0, 0.625].
    const V p =
        is_single<V>
            ? polynomial(z, -0.166666672, 0.00833333191, -0.00019840055, 2.72458874e-06)
            : polynomial(z, -0.16666666666666666, 0.008333333333333331, -0.0001984126984126474,
                         2.755731921908908e-06, -2.505210614614823e-08, 1.6058518030197686e-10,
                         -7.585901341559535e-13);
    return {angle.high, fma(z, fma(angle.high, p, broadcast<V>(-0.5) * angle.low), angle.low)};
}

template <class V>
LARMOR_FN Wide<V> small_cosine(Wide<V> angle) {
    const V z = angle.high * angle.high;
    const V minus_half = broadcast<V>(-0.5) * angle.high;
    const V head = fma(minus_half, angle.high, broadcast<V>(1));
    const V lost = fma(minus_half, angle.high, broadcast<V>(1) - head);
    // Fit of (cos(√z) - 1 + z/2)/z² on [0, 0.625].
    const V p = is_single<V> ? polynomial(z, 0.0416666642, -0.00138882874, 2.45446081e-05)
                             : polynomial(z, 0.041666666666666664, -0.0013888888888887296,
                                          2.4801587298613823e-05, -2.7557317193473843e-07,
                                          2.087613006576344e-09, -1.1381472741781293e-11);
    return {head, fma(z * z, p, fma(-angle.high, angle.low, lost))};
}

template <class V>
LARMOR_FN V sine_in_quadrant(V turns, Wide<V> angle) {
    const auto k = to_bits(turns);
    const V value = select((k & 1) == 0, rounded(small_sine(angle)), rounded(small_cosine(angle)));
    return times_sign(value, from_bits(k << (8 * sizeof(Element<V>) - 2)));
}

template <class V>
LARMOR_FN V sin(V x) {
    const Quadrant<V> quadrant = split_quadrant(abs(x));
    return times_sign(sine_in_quadrant(quadrant.turns, quadrant.angle), x);
}

template <class V>
LARMOR_FN V cos(V x) {
    const Quadrant<V> quadrant = split_quadrant(abs(x));
    return sine_in_quadrant(quadrant.turns + broadcast<V>(1), quadrant.angle);
}

template <class V>
LARMOR_LARGE_FN V tan(V x) {
    const Quadrant<V> quadrant = split_quadrant(abs(x));
    // Adding zero carries the rest into the leading term, as division needs.
    const Wide<V> sine = small_sine(quadrant.angle) + Wide<V>{};
    const Wide<V> cosine = small_cosine(quadrant.angle) + Wide<V>{};
    const auto even = (to_bits(quadrant.turns) & 1) == 0;
    return times_sign(rounded(select(even, sine, -cosine) / select(even, cosine, sine)), x);
}

}  // namespace larmor::prelude
