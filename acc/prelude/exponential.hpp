// exp, expm1 and the hyperbolic functions.
#pragma once

#include "acc/prelude/arithmetic.hpp"

namespace larmor::prelude {

template <class V>
LARMOR_FN Wide<V> ln2() {
    return is_single<V> ? wide_constant<V>(0x1.62e43p-1, -0x1.05c61p-29)
                        : wide_constant<V>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
}

// exp(x) = 2^k exp(remainder - k ln2.low). The power is held as two factors, each a normal number,
// so that overflow and gradual underflow happen in the last product and need no branch.
template <class V>
struct Octave {
    V k, remainder, first_factor, second_factor;
};

template <class V>
LARMOR_FN Octave<V> split_octave(V x) {
    constexpr double saturated = is_single<V> ? 120 : 800;
    x = at_least(at_most(x, saturated), -saturated);
    const V shift = broadcast<V>(rounder<V> + 2 * exponent_bias<V>);
    const V shifted = fma(x, broadcast<V>(/* 1/ln 2 */ 1.4426950408889634), shift);
    const V k = shifted - shift;
    const auto both = to_bits(shifted);
    const auto half = both >> 1;
    return {k, fma(k, -ln2<V>().high, x), from_bits(half << fraction_bits<V>),
            from_bits((both - half) << fraction_bits<V>)};
}

template <class V>
LARMOR_FN V exp(V x) {
    const Octave<V> octave = split_octave(x);
    const V r = fma(octave.k, -ln2<V>().low, octave.remainder);
    const V r2 = r * r;
    // Fit of (exp(r) - 1 - r)/r² on [-0.347, 0.347], its even and odd terms summed side by side.
    V even, odd;
    if constexpr (is_single<V>) {
        even = polynomial(r2, 0.5, 0.0416665524, 0.00139262679);
        odd = polynomial(r2, 0.166665763, 0.00836324692);
    } else {
        even = polynomial(r2, 0.5000000000000001, 0.04166666666662374, 0.0013888888917406447,
                          2.4801520996825697e-05, 2.76202305675069e-07);
        odd = polynomial(r2, 0.16666666666666669, 0.008333333333330032, 0.00019841269863201828,
                         2.7557268229963227e-06, 2.5100494788905042e-08);
    }
    const V growth = fma(r2, fma(r, odd, even), r);
    return fma(growth, octave.first_factor, octave.first_factor) * octave.second_factor;
}

// The rest of this file works in double precision: D is double or a vector of them.

// exp(x + correction)/2^k - 1, for the x of the octave, to about 2^-58.
template <class D>
LARMOR_FN Wide<D> growth_within(const Octave<D>& octave, D correction) {
    const Wide<D> r = exact_sum(octave.remainder, fma(octave.k, -ln2<D>().low, correction));
    const Wide<D> square = exact_product(r.high, 0.5 * r.high);
    const Wide<D> head = ordered_sum(r.high, square.high);
    // Fit of 2(exp(r) - 1 - r - r²/2)/r³ on [-0.347, 0.347].
    const D cubic =
        r.high * polynomial(r.high, 0.3333333333333333, 0.08333333333333334, 0.016666666666666666,
                            0.0027777777777767405, 0.00039682539682532765, 4.960317465142152e-05,
                            5.511463848013151e-06, 5.511454687314098e-07, 5.01041557293288e-08,
                            4.182954566449618e-09, 3.216877022983511e-10);
    const D small = fma(r.low, head.high, r.low) + (head.low + square.low);
    return ordered_sum(head.high, fma(square.high, cubic, small));
}

template <class D>
LARMOR_LARGE_FN D exp_of_wide(Wide<D> x) {
    const Octave<D> octave = split_octave(x.high);
    const D correction = select(abs(x.high) < 1000.0, x.low, D{});
    const D significand = rounded(wide_constant<D>(1) + growth_within(octave, correction));
    return significand * octave.first_factor * octave.second_factor;
}

// From here on exp(-x) is lost beside 1.
constexpr double exp_dominates = 40;

// For x <= exp_dominates.
template <class D>
LARMOR_LARGE_FN Wide<D> wide_expm1(D x) {
    const Octave<D> octave = split_octave(x);
    const D power = octave.first_factor * octave.second_factor;
    const Wide<D> growth = growth_within(octave, D{});
    return exact_sum(power, broadcast<D>(-1)) + Wide<D>{power * growth.high, power * growth.low};
}

// exp(x)/2, which is finite a little further than exp(x).
template <class D>
LARMOR_FN D half_exp(D x) {
    return exp_of_wide(wide(at_most(x, 1000)) + -ln2<D>());
}

template <class D>
LARMOR_LARGE_FN D double_expm1(D x) {
    const D result = select(x < exp_dominates, rounded(wide_expm1(x)), exp(x));
    return times_sign(abs(result), x);
}

template <class D>
LARMOR_LARGE_FN D double_sinh(D x) {
    const Wide<D> u = wide_expm1(abs(x));
    const D moderate = 0.5 * rounded(u + u / (u + wide_constant<D>(1)));
    return times_sign(select(abs(x) < exp_dominates, moderate, half_exp(abs(x))), x);
}

template <class D>
LARMOR_LARGE_FN D double_cosh(D x) {
    const D half = half_exp(abs(x));
    return half + 0.25 / half;
}

template <class D>
LARMOR_LARGE_FN D double_tanh(D x) {
    const Wide<D> u = wide_expm1(at_most(2.0 * abs(x), exp_dominates));
    return times_sign(rounded(u / (u + wide_constant<D>(2))), x);
}

template <class V>
LARMOR_FN V expm1(V x) {
    return in_double(double_expm1<Double<V>>, x);
}

template <class V>
LARMOR_FN V sinh(V x) {
    return in_double(double_sinh<Double<V>>, x);
}

template <class V>
LARMOR_FN V cosh(V x) {
    return in_double(double_cosh<Double<V>>, x);
}

template <class V>
LARMOR_FN V tanh(V x) {
    return in_double(double_tanh<Double<V>>, x);
}

}  // namespace larmor::prelude
