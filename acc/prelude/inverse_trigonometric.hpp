// asin, acos, atan and atan2, in double precision: D is double or a vector of them.
#pragma once

#include "acc/prelude/trigonometric.hpp"

namespace larmor::prelude {

// The angle of the point (x, y), for finite coordinates that are not both zero, and y >= 0.
template <class D>
LARMOR_LARGE_FN D upper_angle(Wide<D> y, Wide<D> x) {
    const Wide<D> one = wide_constant<D>(1);
    const Wide<D> run{abs(x.high), times_sign(x.low, x.high)};
    const auto steep = y.high > run.high;
    const Wide<D> slope = select(steep, run, y) / select(steep, y, run);
    // Above tan(π/8), measure from the diagonal.
    const auto diagonal = slope.high > 0.4142;
    const Wide<D> t = select(diagonal, (slope + -one) / (slope + one), slope);
    const D z = t.high * t.high;
    // Fit of (atan(√z)/√z - 1)/z on [0, 0.1716].
    const D p = polynomial(z, -0.3333333333333333, 0.19999999999995513, -0.1428571428466518,
                           0.11111111015146714, -0.0909090457366906, 0.07692183087342026,
                           -0.06664509989818045, 0.058581362519061465, -0.05085383488842831,
                           0.03922974453661223, -0.019174543572021332);
    Wide<D> angle{t.high, fma(z, fma(t.high, p, -t.low), t.low)};

    angle = wide(select(diagonal, broadcast<D>(0.5), D{})) * half_pi<D>() + angle;
    angle = select(steep, half_pi<D>() + -angle, angle);
    return rounded(select(x.high < 0.0, wide_constant<D>(2) * half_pi<D>() + -angle, angle));
}

// √(1 - x²)
template <class D>
LARMOR_FN Wide<D> other_leg(D x) {
    const Wide<D> square = wide_constant<D>(1) + -exact_product(x, x);
    const D root = sqrt(square.high);
    return {root,
            select(root > 0.0, (fma(-root, root, square.high) + square.low) / (2.0 * root), D{})};
}

template <class D>
LARMOR_LARGE_FN D double_atan2(D y, D x) {
    // A point at infinity or at the origin is replaced by one in the direction that C assigns it.
    const D one = broadcast<D>(1);
    const auto infinite_y = abs(y) == infinity<D>();
    const auto infinite_x = abs(x) == infinity<D>();
    const auto origin = (x == 0.0) & (y == 0.0);
    const D rise = select(infinite_y, one, select(infinite_x, 0.0 * abs(y), abs(y)));
    const D run = select(infinite_x | origin, times_sign(one, x), select(infinite_y, 0.0 * x, x));
    return times_sign(upper_angle(wide(rise), wide(run)), y);
}

template <class D>
LARMOR_LARGE_FN D double_atan(D x) {
    return double_atan2(x, broadcast<D>(1));
}

template <class D>
LARMOR_LARGE_FN D double_asin(D x) {
    return times_sign(upper_angle(wide(abs(x)), other_leg(x)), x);
}

template <class D>
LARMOR_LARGE_FN D double_acos(D x) {
    return upper_angle(other_leg(x), wide(x));
}

template <class V>
LARMOR_FN V asin(V x) {
    return in_double(double_asin<Double<V>>, x);
}

template <class V>
LARMOR_FN V acos(V x) {
    return in_double(double_acos<Double<V>>, x);
}

template <class V>
LARMOR_FN V atan(V x) {
    return in_double(double_atan<Double<V>>, x);
}

template <class V>
LARMOR_FN V atan2(V y, V x) {
    return in_double(double_atan2<Double<V>>, y, x);
}

}  // namespace larmor::prelude
