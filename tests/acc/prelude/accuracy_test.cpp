#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "acc/ir/operation.hpp"
#include "acc/prelude/math.hpp"
#include "functions.hpp"

namespace larmor::prelude_test {
namespace {

// Infinite if a NaN, an infinity or the sign differs.
template <class T>
double ulps_from(T ours, long double exact) {
    using Limits = std::numeric_limits<T>;
    const T nearest = static_cast<T>(exact);
    if (!std::isfinite(nearest) || !std::isfinite(ours) || exact == 0 ||
        std::signbit(ours) != std::signbit(nearest)) {
        return same_bits(ours, nearest) ? 0 : Limits::infinity();
    }
    const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
    return static_cast<double>(std::ldexp(std::abs(ours - exact), Limits::digits - 1 - exponent));
}

template <class T>
class Accuracy : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(Accuracy, Precisions);

TYPED_TEST(Accuracy, IsWithinTwoUlpsOfExtendedPrecision) {
    const auto [x, y] = arguments<TypeParam>(3000);
    for (const auto& function : functions<TypeParam>()) {
        double worst = 0;
        std::size_t where = 0;
        for (std::size_t i = 0; i < x.size(); ++i) {
            const double error = ulps_from(function.ours(x[i], y[i]), function.exact(x[i], y[i]));
            if (error > worst) {
                worst = error;
                where = i;
            }
        }
        this->RecordProperty(function.name, std::to_string(worst));
        EXPECT_LE(worst, 2) << function.name << " at " << x[where] << ", " << y[where];
    }
}

TYPED_TEST(Accuracy, IsExactAtTheFamiliarPoints) {
    constexpr TypeParam zero = 0;
    constexpr TypeParam one = 1;
    EXPECT_EQ(prelude::exp(zero), 1);
    EXPECT_EQ(prelude::cos(zero), 1);
    EXPECT_EQ(prelude::cosh(zero), 1);
    EXPECT_EQ(prelude::log(one), 0);
    EXPECT_EQ(prelude::acos(one), 0);
    EXPECT_EQ(4 * prelude::atan(one), std::numbers::pi_v<TypeParam>);
    EXPECT_EQ(prelude::acos(-one), std::numbers::pi_v<TypeParam>);
    EXPECT_EQ(prelude::tanh(100 * one), 1);
    EXPECT_EQ(prelude::erf(100 * one), 1);
}

TYPED_TEST(Accuracy, IsExactForPowersThatFit) {
    using T = TypeParam;
    for (int whole = -100; whole <= 100; ++whole) {
        if (std::abs(whole) < 2) continue;
        const auto base = static_cast<T>(whole);
        T power = 1;
        for (int n = 0; std::abs(power) < 1 / std::numeric_limits<T>::epsilon(); ++n) {
            EXPECT_EQ(prelude::pow(base, static_cast<T>(n)), power) << base << "^" << n;
            if (whole == 10) {
                EXPECT_EQ(prelude::log10(power), n);
            }
            power *= base;
        }
        EXPECT_EQ(prelude::pow(base * base, T{0.5}), std::abs(base));
        EXPECT_EQ(prelude::pow(T{2}, base), std::ldexp(T{1}, whole));
    }
}

// Of all doubles this one is nearest to a multiple of π/2 (Kahan and McDonald).
TEST(Reduction, SurvivesTheWorstCancellation) {
    const double x = std::ldexp(6381956970095103.0, 797);
    EXPECT_LE(ulps_from(prelude::cos(x), std::cos(static_cast<long double>(x))), 1);
    EXPECT_LT(std::abs(prelude::cos(x)), 1e-18);
}

TEST(Folding, UsesThePreludeForEveryNamedFunction) {
    const auto ours = functions<double>();
    const auto named = acc::named_functions();
    ASSERT_EQ(ours.size(), named.size());
    const auto [x, y] = arguments<double>(100);
    for (std::size_t f = 0; f < ours.size(); ++f) {
        ASSERT_EQ(ours[f].name, named[f].name);
        for (std::size_t i = 0; i < x.size(); i += 7) {
            ASSERT_TRUE(same_bits(named[f].evaluate({x[i], y[i]}), ours[f].ours(x[i], y[i])))
                << ours[f].name << " at " << x[i] << ", " << y[i];
        }
    }
}

}  // namespace
}  // namespace larmor::prelude_test
