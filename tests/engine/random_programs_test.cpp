// --gtest_random_seed=N tries other programs.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/random_model.hpp"

namespace larmor::harness {
namespace {

struct Trial {
    std::string name;
    Int3 cells;
    Precision precision;
    std::vector<int> narrower_vectors;

    friend void PrintTo(const Trial& trial, std::ostream* out) { *out << trial.name; }
};

class RandomPrograms : public testing::TestWithParam<Trial> {
protected:
    static constexpr int expression_count = 24;

    RandomPrograms() {
        Recipe recipe{.model = model.text(), .geometry = geometry};
        for (int i = 0; i < expression_count; ++i) {
            expressions.push_back(model.number(2 + i % 3));
            recipe.model += fmt::format("let e{} = {};\n", i, expressions.back().text);
            recipe.sampled.push_back(fmt::format("e{}", i));
        }
        recipe.measured = {"max(e0)", "min(e1)", "sum(e2)", "max(e3 - max(e0))"};
        program.emplace(program_for(recipe));
    }

    Fields outcome_on(Device& device) const {
        Rig rig(program.value(), device);
        rig.set_fields(model.fields());
        Fields outcome = rig.samples(RandomModel::time);
        outcome["measured"] = rig.measure(RandomModel::time);
        return outcome;
    }

    void expect_plain_values(const Fields& outcome) const {
        constexpr std::int64_t stride = 11;  // it divides no extent
        const Int3 cells = geometry.cells;
        int checked = 0, tight = 0;
        for (int e = 0; e < expression_count; ++e) {
            const std::vector<double>& found = outcome.at(fmt::format("e{}", e));
            for (std::int64_t i = e % stride; i < cells.product(); i += stride) {
                const auto [value, error] =
                    expressions[e].at({i % cells.x, i / cells.x % cells.y, i / cells.x / cells.y});
                ASSERT_NEAR(found[i], value, error)
                    << "cell " << i << " of " << expressions[e].text << " in\n"
                    << model.text();
                ++checked;
                tight += error < 1000 * epsilon * (1 + std::abs(value)) ? 1 : 0;
            }
        }
        EXPECT_GT(tight, 0.75 * checked) << "the error bounds are too loose to show anything";
    }

    void expect_reductions_of_samples(const Fields& outcome) const {
        const std::vector<double>& measured = outcome.at("measured");
        const std::vector<double>& terms = outcome.at("e2");
        const double largest = std::ranges::max(outcome.at("e0"));
        const double least = std::ranges::min(outcome.at("e1"));
        const double other = std::ranges::max(outcome.at("e3"));
        const double size = std::transform_reduce(terms.begin(), terms.end(), 1.0, std::plus(),
                                                  [](double term) { return std::abs(term); });
        // What is the same in every cell is reduced on the host, in double precision.
        EXPECT_NEAR(measured[0], largest, epsilon * std::abs(largest));
        EXPECT_NEAR(measured[1], least, epsilon * std::abs(least));
        EXPECT_NEAR(measured[2],
                    static_cast<double>(std::accumulate(terms.begin(), terms.end(), 0.0L)),
                    epsilon * size);
        EXPECT_NEAR(measured[3], other - largest,
                    2 * epsilon * (std::abs(other) + std::abs(largest)));
    }

    const Geometry geometry{.cells = GetParam().cells,
                            .size = {2, 3, 1.5},
                            .origin = {-1, 0.25, 0},
                            .precision = GetParam().precision};
    const double epsilon = geometry.precision == Precision::float32 ? 0x1p-23 : 0x1p-52;
    RandomModel model{geometry, static_cast<unsigned>(geometry.cells.product() +
                                                      10'000L * GTEST_FLAG_GET(random_seed))};
    std::vector<RandomExpression> expressions;
    std::optional<acc::Program> program;
};

// Rows end in part of a vector. The 3-D grids are large enough for two threads to share.
INSTANTIATE_TEST_SUITE_P(, RandomPrograms,
                         testing::Values(Trial{"Double", {37, 9, 8}, Precision::float64, {32}},
                                         Trial{"Single", {21, 10, 13}, Precision::float32, {16}},
                                         Trial{"Plane", {3, 1, 47}, Precision::float64, {}},
                                         Trial{"Line", {1301, 1, 1}, Precision::float32, {}}),
                         [](const auto& test) { return test.param.name; });

TEST_P(RandomPrograms, MatchAPlainEvaluatorWithTheSameBitsEverywhere) {
    const Fields outcome = outcome_on(*cpu());
    expect_plain_values(outcome);
    expect_reductions_of_samples(outcome);
    EXPECT_TRUE(same_bits(outcome_on(*cpu(2)), outcome)) << "on two threads";
    EXPECT_TRUE(same_bits(outcome_on(*doubles()), outcome)) << "on the CUDA doubles";
    for (const int bytes : GetParam().narrower_vectors) {
        EXPECT_TRUE(same_bits(outcome_on(*cpu(1, bytes)), outcome)) << bytes << "-byte vectors";
    }
}

TEST_P(RandomPrograms, RealGpuGivesTheBitsOfTheCpu) {
    const auto gpu = real_gpu();
    if (!gpu) GTEST_SKIP() << "no GPU";
    EXPECT_TRUE(same_bits(outcome_on(*gpu), outcome_on(*cpu())));
}

}  // namespace
}  // namespace larmor::harness
