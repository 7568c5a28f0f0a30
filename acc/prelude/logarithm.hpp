// The logarithms and pow.
#pragma once

#include "acc/prelude/exponential.hpp"

namespace larmor::prelude {

// x = 2^exponent (1 + fraction), with 1 + fraction between √½ and √2.
template <class V>
struct Binade {
    V exponent, fraction;
};

// For positive, finite x.
template <class V>
LARMOR_FN Binade<V> split_binade(V x) {
    const V one = broadcast<V>(1);
    const auto subnormal = x < broadcast<V>(is_single<V> ? 0x1p-126 : 0x1p-1022);
    const auto bits = to_bits(select(subnormal, x * broadcast<V>(0x1p60), x));
    const auto biased =
        (bits + (to_bits(one) - to_bits(broadcast<V>(0.70710678)))) >> fraction_bits<V>;
    constexpr double zero = rounder<V> + exponent_bias<V>;
    const V exponent = from_bits(biased | to_bits(broadcast<V>(rounder<V>))) -
                       select(subnormal, broadcast<V>(zero + 60), broadcast<V>(zero));
    return {exponent, from_bits(bits - (biased << fraction_bits<V>)+to_bits(one)) - one};
}

// `result` where x is positive and finite, and elsewhere what any logarithm of x is.
template <class V>
LARMOR_FN V with_log_limits(V x, V result) {
    const V not_positive = select(x == V{}, -infinity<V>(), not_a_number<V>());
    return select(x > V{}, select(x < infinity<V>(), result, x), not_positive);
}

// With s = f/(2 + f), log(1 + f) = 2 atanh(s) = f - s (f - s² P(s²)).
template <class V>
LARMOR_FN V log(V x) {
    const Binade<V> binade = split_binade(x);
    const V f = binade.fraction;
    const V s = f / (f + broadcast<V>(2));
    const V z = s * s;
    // Fit of P(z) = 2(atanh(√z)/√z - 1)/z on [0, 0.0295].
    const V p = is_single<V>
                    ? polynomial(z, 0.666666865, 0.399887323, 0.295821577)
                    : polynomial(z, 0.666666666666667, 0.3999999999989819, 0.28571428626570206,
                                 0.2222221103781659, 0.18182896183483085, 0.15331487235865734,
                                 0.14619343453512615);
    const V small = fma(s, fma(z, p, -f), binade.exponent * ln2<V>().low);
    return with_log_limits(x, fma(binade.exponent, ln2<V>().high, f) + small);
}

// The rest of this file works in double precision: D is double or a vector of them.

// To about 2^-64, as pow needs near overflow. For positive, finite x.
template <class D>
LARMOR_LARGE_FN Wide<D> wide_log(D x) {
    const Binade<D> binade = split_binade(x);
    const Wide<D> s = wide(binade.fraction) / ordered_sum(broadcast<D>(2), binade.fraction);
    const Wide<D> z = s * s;
    // Fit of (P(z) - 2/3)/z on [0, 0.0295].
    const D slope = polynomial(z.high, 0.4, 0.2857142857142938, 0.2222222222164882,
                               0.1818181833699257, 0.15384594791762352, 0.13334813971292003,
                               0.11705988156500907, 0.11725771221811145);
    const Wide<D> p =
        wide_constant<D>(0x1.5555555555555p-1, 0x1.5555555555555p-55) + z * wide(slope);
    return wide(binade.exponent) * ln2<D>() + s * (wide_constant<D>(2) + z * p);
}

template <class D>
LARMOR_LARGE_FN D double_log10(D x) {
    return with_log_limits(
        x, rounded(wide_log(x) * wide_constant<D>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)));
}

template <class D>
LARMOR_LARGE_FN D double_log1p(D x) {
    const Wide<D> sum = exact_sum(broadcast<D>(1), x);
    const D lost = sum.low / sum.high;
    const Wide<D> result = wide_log(sum.high) + Wide<D>{lost, -0.5 * lost * lost};
    return times_sign(abs(with_log_limits(sum.high, rounded(result))), x);
}

// The special cases are those of C. The error before the last rounding is far below half an ulp,
// so a power that a double can hold comes out exactly.
template <class D>
LARMOR_LARGE_FN D double_pow(D x, D y) {
    const D base = abs(x);
    const Wide<D> logarithm = wide_log(base);
    const Wide<D> exponent =
        Wide<D>{with_log_limits(base, logarithm.high), logarithm.low} * wide(y);
    const D size = abs(y);
    const auto is_one = (y == 0.0) | (x == 1.0) | ((base == 1.0) & (size > 0.0));
    const D magnitude = select(is_one, broadcast<D>(1), exp_of_wide(exponent));

    const D whole = floor(y);
    const D pairs = 2.0 * floor(0.5 * y);
    const D infinite = infinity<D>();
    const auto is_odd = (whole == y) & (pairs != y);
    const auto is_complex = (x < 0.0) & (base < infinite) & (whole != y);
    return select(is_complex, not_a_number<D>(), times_sign(magnitude, select(is_odd, x, D{})));
}

template <class V>
LARMOR_FN V log10(V x) {
    return in_double(double_log10<Double<V>>, x);
}

template <class V>
LARMOR_FN V log1p(V x) {
    return in_double(double_log1p<Double<V>>, x);
}

template <class V>
LARMOR_FN V pow(V x, V y) {
    return in_double(double_pow<Double<V>>, x, y);
}

}  // namespace larmor::prelude
