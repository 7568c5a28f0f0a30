#include "acc/prelude/random.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#if __has_include(<Random123/philox.h>)
#include <Random123/philox.h>
#endif

namespace larmor::prelude_test {
namespace {

using prelude::uniform;

TEST(Philox, EqualsRandom123) {
#if __has_include(<Random123/philox.h>)
    std::mt19937 engine(1);
    const auto word = [&] { return static_cast<prelude::u32>(engine()); };
    for (int i = 0; i < 1000; ++i) {
        const philox4x32_ctr_t counter{{word(), word(), word(), word()}};
        const philox4x32_key_t key{{word(), word()}};
        const auto ours = prelude::philox({{counter[0], counter[1], counter[2], counter[3]}},
                                          (prelude::u64{key[1]} << 32) | key[0]);
        ASSERT_THAT(ours.word, testing::ElementsAreArray(philox4x32(counter, key).v));
    }
#else
    GTEST_SKIP() << "Random123 is not installed";
#endif
}

TEST(Uniform, IsTheSameNoiseInBothPrecisions) {
    for (int cell = 0; cell < 1000; ++cell) {
        const auto precise = uniform<double>(7, 3, cell);
        ASSERT_GE(precise, 0);
        ASSERT_LT(precise, 1);
        ASSERT_EQ(uniform<float>(7, 3, cell), std::floor(precise * 0x1p24) / 0x1p24);
    }
}

TEST(Uniform, HasTheRightMomentsAndNoCorrelations) {
    constexpr int count = 20000;
    constexpr prelude::i64 high_bit = prelude::i64{1} << 32;
    const auto mean_product = [](prelude::u64 seed, prelude::u32 stream, prelude::i64 offset) {
        double sum = 0;
        for (int cell = 0; cell < count; ++cell) {
            sum += (uniform<double>(1, 0, cell) - 0.5) *
                   (uniform<double>(seed, stream, cell + offset) - 0.5);
        }
        return sum / count;
    };
    const double four_sigma = 4 / (12 * std::sqrt(count));
    EXPECT_NEAR(mean_product(1, 0, 0), 1.0 / 12, four_sigma);
    EXPECT_NEAR(mean_product(2, 0, 0), 0, four_sigma);
    EXPECT_NEAR(mean_product(1 + high_bit, 0, 0), 0, four_sigma);
    EXPECT_NEAR(mean_product(1, 1, 0), 0, four_sigma);
    EXPECT_NEAR(mean_product(1, 0, 1), 0, four_sigma);
    EXPECT_NEAR(mean_product(1, 0, high_bit), 0, four_sigma);
}

}  // namespace
}  // namespace larmor::prelude_test
