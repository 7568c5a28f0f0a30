// min, max and the tools that the elementary functions share. V is a scalar or a vector.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

// Commutative to the bit: a NaN on either side gives NaN, and -0 is less than +0. The two choices
// differ only in those cases, where merging their bits keeps the NaN or the sign.
template <class V>
LARMOR_FN V min(V a, V b) {
    return from_bits(to_bits(lesser(a, b)) | to_bits(lesser(b, a)));
}

template <class V>
LARMOR_FN V max(V a, V b) {
    return -min(-a, -b);
}

// These two keep a NaN.
template <class V>
LARMOR_FN V at_most(V x, double limit) {
    return lesser(broadcast<V>(limit), x);
}

template <class V>
LARMOR_FN V at_least(V x, double limit) {
    return greater(broadcast<V>(limit), x);
}

template <class V>
LARMOR_FN V infinity() {
    return broadcast<V>(from_bits(u64{0x7ff} << 52));
}

template <class V>
LARMOR_FN V not_a_number() {
    return broadcast<V>(from_bits(u64{0xfff} << 51));
}

// x, negated if the sign bit of `sign` is set.
template <class V>
LARMOR_FN V times_sign(V x, V sign) {
    return from_bits(to_bits(x) ^ (to_bits(sign) & to_bits(broadcast<V>(-0.0))));
}

template <class V>
constexpr int fraction_bits = is_single<V> ? 23 : 52;
template <class V>
constexpr int exponent_bias = is_single<V> ? 127 : 1023;
// Adding this rounds a number to an integer, which is left in the low bits of the sum.
template <class V>
constexpr double rounder = is_single<V> ? 0x1.8p23 : 0x1.8p52;

// c0 + c1 x + c2 x² + ... A comment "fit of f on [a, b]" beside n coefficients means that they are
// those of mpmath.chebyfit(f, [a, b], n), rounded.
template <class V, class... Rest>
LARMOR_FN V polynomial([[maybe_unused]] V x, double c0, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return broadcast<V>(c0);
    } else {
        return fma(polynomial(x, rest...), x, broadcast<V>(c0));
    }
}

// A number of twice the precision, held as the sum of two.
template <class V>
struct Wide {
    V high, low;
};

template <class V>
LARMOR_FN Wide<V> wide(V x) {
    return {x, V{}};
}

template <class V>
LARMOR_FN Wide<V> wide_constant(double high, double low = 0) {
    return {broadcast<V>(high), broadcast<V>(low)};
}

template <class V>
LARMOR_FN V rounded(Wide<V> x) {
    return x.high + x.low;
}

template <class Condition, class V>
LARMOR_FN Wide<V> select(Condition condition, Wide<V> if_true, Wide<V> if_false) {
    return {select(condition, if_true.high, if_false.high),
            select(condition, if_true.low, if_false.low)};
}

// Dekker's sum, for |large| >= |small|.
template <class V>
LARMOR_FN Wide<V> ordered_sum(V large, V small) {
    const V sum = large + small;
    return {sum, small - (sum - large)};
}

// Knuth's sum.
template <class V>
LARMOR_FN Wide<V> exact_sum(V a, V b) {
    const V sum = a + b;
    const V from_b = sum - a;
    return {sum, (a - (sum - from_b)) + (b - from_b)};
}

template <class V>
LARMOR_FN Wide<V> exact_product(V a, V b) {
    const V product = a * b;
    return {product, fma(a, b, -product)};
}

template <class V>
LARMOR_FN Wide<V> operator-(Wide<V> x) {
    return {-x.high, -x.low};
}

template <class V>
LARMOR_FN Wide<V> operator+(Wide<V> a, Wide<V> b) {
    const Wide<V> sum = exact_sum(a.high, b.high);
    return ordered_sum(sum.high, sum.low + (a.low + b.low));
}

template <class V>
LARMOR_FN Wide<V> operator*(Wide<V> a, Wide<V> b) {
    const Wide<V> product = exact_product(a.high, b.high);
    return {product.high, fma(a.high, b.low, fma(a.low, b.high, product.low))};
}

template <class V>
LARMOR_FN Wide<V> operator/(Wide<V> a, Wide<V> b) {
    const V quotient = a.high / b.high;
    const V remainder = fma(-quotient, b.high, a.high) + fma(-quotient, b.low, a.low);
    return {quotient, remainder / b.high};
}

}  // namespace larmor::prelude
