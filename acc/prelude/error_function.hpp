#pragma once

#include "acc/prelude/exponential.hpp"

namespace larmor::prelude {

// D is double or a vector of them.
template <class D>
LARMOR_LARGE_FN D double_erf(D x) {
    const D a = at_most(abs(x), 6);  // erf(6) rounds to 1
    const D z = a * a;
    // Fit of erf(√z)/√z - 1 on [0, 1].
    const D near =
        polynomial(z, 0.12837916709551256, -0.37612638903183543, 0.11283791670945006,
                   -0.02686617064323777, 0.0052239776071164225, -0.0008548325975389692,
                   0.00012055294904839707, -1.492473690741966e-05, 1.6447424703317362e-06,
                   -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10);
    // Fit of exp(a²) erfc(a) as a function of t = (a - 2)/(a + 2) on [-1/3, 1/2].
    const D far = polynomial((a - 2.0) / (a + 2.0), 0.2553956763105057, -0.4271858474139585,
                             0.24165819424248763, -0.07897858101571269, 0.0037328924016564484,
                             0.006997461739200575, -0.0008471431229415333, -0.0009819771114740715,
                             4.355265359817883e-05, 0.00017436477257256738, 2.7560352756678313e-05,
                             -2.7640727821912852e-05, -1.4166339069117108e-05,
                             1.859427387429402e-06, 4.146302183268488e-06, -2.22812957637235e-07);
    return times_sign(select(a < 1.0, fma(a, near, a), fma(-exp(-z), far, broadcast<D>(1))), x);
}

template <class V>
LARMOR_FN V erf(V x) {
    return in_double(double_erf<Double<V>>, x);
}

}  // namespace larmor::prelude
