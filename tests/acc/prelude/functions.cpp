#include "functions.hpp"

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "acc/prelude/math.hpp"

namespace larmor::prelude_test {
namespace {

using Exact = long double;

// IEEE 754's minimum.
Exact exact_min(Exact x, Exact y) {
    if (std::isunordered(x, y)) return x + y;
    return x < y || (x == y && std::signbit(x)) ? x : y;
}

template <class T>
std::vector<T> special_values() {
    using Limits = std::numeric_limits<T>;
    constexpr T pi = std::numbers::pi_v<T>;
    // Where results overflow or vanish, and where a function changes its method.
    const std::vector<T> edges{0,
                               Limits::denorm_min(),
                               Limits::min(),
                               Limits::epsilon(),
                               0.5,
                               1,
                               2,
                               3,
                               6,
                               20,
                               40,
                               0x1p15,
                               0x1p30,
                               1 / Limits::epsilon(),
                               pi / 4,
                               pi / 2,
                               pi,
                               std::sqrt(T{2}),
                               std::log(Limits::max()),
                               std::acosh(Limits::max()),
                               std::log(Limits::min()),
                               std::log(Limits::denorm_min()),
                               Limits::max()};
    std::vector<T> values{Limits::quiet_NaN()};
    for (const T edge : edges) {
        for (const T toward : {T{0}, edge, Limits::infinity()}) {
            values.push_back(std::nextafter(edge, toward));
            values.push_back(-values.back());
        }
    }
    return values;
}

}  // namespace

#define UNARY(f)                                                                              \
    {                                                                                         \
#f, 1, [](T x, T) { return prelude::f(x); }, [](Exact x, Exact) { return std::f(x); } \
    }
#define BINARY(f, exact)                                                                         \
    {                                                                                            \
#f, 2, [](T x, T y) { return prelude::f(x, y); }, [](Exact x, Exact y) { return exact; } \
    }

template <class T>
std::vector<Function<T>> functions() {
    return {UNARY(abs),
            UNARY(sqrt),
            UNARY(floor),
            UNARY(ceil),
            BINARY(min, exact_min(x, y)),
            BINARY(max, -exact_min(-x, -y)),
            BINARY(lesser, x < y ? x : y),
            BINARY(greater, x > y ? x : y),
            BINARY(pow, std::pow(x, y)),
            UNARY(exp),
            UNARY(expm1),
            UNARY(log),
            UNARY(log1p),
            UNARY(log10),
            UNARY(sin),
            UNARY(cos),
            UNARY(tan),
            UNARY(asin),
            UNARY(acos),
            UNARY(atan),
            BINARY(atan2, std::atan2(x, y)),
            UNARY(sinh),
            UNARY(cosh),
            UNARY(tanh),
            UNARY(erf)};
}

template <class T>
Arguments<T> arguments(int count) {
    using Limits = std::numeric_limits<T>;
    Arguments<T> all;
    const auto add = [&](Exact x, Exact y) {
        all.x.push_back(static_cast<T>(x));
        all.y.push_back(static_cast<T>(y));
    };
    const std::vector<T> special = special_values<T>();
    for (const T x : special) {
        for (const T y : special) add(x, y);
    }

    std::mt19937_64 engine(1);
    const auto within = [&](double limit) {
        return std::uniform_real_distribution(-limit, limit)(engine);
    };
    const auto any_size = [&](double octaves) {
        return std::exp2(Exact{within(octaves)}) * within(1);
    };
    const double log_range = -std::log(Limits::denorm_min());
    for (int i = 0; i < count; ++i) {
        add(within(1), within(1));
        add(within(7), within(7));
        add(within(log_range), std::round(within(20)));
        add(any_size(40), any_size(40));
        add(any_size(Limits::max_exponent + Limits::digits), any_size(Limits::max_exponent));
        add(std::round(any_size(34)) * std::numbers::pi_v<Exact> / 2, within(2));
        // The hard cases of pow: a base near 1, and a result of any size.
        for (const Exact base : {1 + any_size(25) / 0x1p25, 1 + Exact{within(0.5)}}) {
            add(base, within(log_range) / std::log(base));
        }
    }
    while (all.x.size() % 16 != 0) add(1, 1);
    return all;
}

template <class T>
bool same_bits(T a, T b) {
    return prelude::to_bits(a) == prelude::to_bits(b) || (std::isnan(a) && std::isnan(b));
}

template std::vector<Function<float>> functions();
template std::vector<Function<double>> functions();
template Arguments<float> arguments(int);
template Arguments<double> arguments(int);
template bool same_bits(float, float);
template bool same_bits(double, double);

}  // namespace larmor::prelude_test
