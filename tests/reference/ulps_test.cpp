#include "reference/ulps.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <type_traits>

namespace larmor::reference {
namespace {

static_assert(std::is_trivially_copyable_v<UlpErrors>);

UlpErrors one_cell(double computed, Real expected, Precision precision = Precision::float64) {
    UlpErrors errors;
    errors.add(computed, expected, precision);
    return errors;
}

UlpErrors merged(UlpErrors a, const UlpErrors& b) {
    a.merge(b);
    return a;
}

TEST(Ulps, AreThoseOfThePrecision) {
    EXPECT_EQ(ulp(1, Precision::float64), 0x1p-52);
    EXPECT_EQ(ulp(-1 + 0x1p-60L, Precision::float64), 0x1p-53);
    EXPECT_EQ(ulp(0, Precision::float64), 0x1p-1074);
    EXPECT_EQ(ulp(3, Precision::float32), 0x1p-22);
    EXPECT_EQ(ulp(1e-60, Precision::float32), 0x1p-149);
}

TEST(Ulps, AreJudgedAtTheLargestAbsoluteError) {
    UlpErrors errors = one_cell(0x1p-20 + 0x1p-62, 0x1p-20);
    errors.add(1, 1 + 0x1.8p-52L, Precision::float64);
    errors.add(0.5, 0.5, Precision::float64);
    EXPECT_EQ(errors, (UlpErrors{.largest_error = 0x1.8p-52,
                                 .ulps_at_largest_error = 1.5,
                                 .worst_ulps = 1024,
                                 .cells_above_bound = 1,
                                 .cells = 3}));
    EXPECT_TRUE(errors.passed());
}

TEST(Ulps, PassUpToTwo) {
    EXPECT_TRUE(one_cell(1 + 0x2p-23, 1, Precision::float32).passed());
    EXPECT_FALSE(one_cell(1 + 0x3p-23, 1, Precision::float32).passed());
}

TEST(Ulps, MergeInAnyOrderEvenOnTies) {
    const UlpErrors a = one_cell(1 + 0x1p-52, 1);
    const UlpErrors b = one_cell(0.25 + 0x1p-52, 0.25);
    EXPECT_EQ(merged(a, b), merged(b, a));
    EXPECT_EQ(merged(a, b).ulps_at_largest_error, 4);
    EXPECT_EQ(merged({}, a), a);
}

TEST(Ulps, NeverHideANaN) {
    const UlpErrors good = one_cell(1 + 0x1p-52, 1);
    EXPECT_FALSE(merged(one_cell(NAN, 1), good).passed());
    EXPECT_FALSE(merged(good, one_cell(1, NAN)).passed());
    EXPECT_FALSE(merged(good, one_cell(INFINITY, INFINITY)).passed());
}

}  // namespace
}  // namespace larmor::reference
