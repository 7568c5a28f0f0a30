#include <cmath>

#include "engine/on_each_device.hpp"

namespace larmor::harness {
namespace {

LARMOR_ON_EACH_DEVICE(Stepping);

constexpr Int3 rule_cells{5, 3, 2};

const acc::Program& rules_program() {
    static const acc::Program program =
        program_for({.model = R"(
            field decaying; field clock; field moving; field fixed; field counter;
            aux doubled = 2 * fixed;
            ddt decaying = -decaying;
            ddt clock = 3 * t^2 + doubled[0, 1, 0];
            next moving = moving[1, -1, 1];
            next counter = counter + clock;
            timestep = 1 / max(decaying);)",
                     .geometry = {.cells = rule_cells},
                     .sampled = {"moving[-1, 1, -1] + t", "doubled"},
                     .adaptive = true});
    return program;
}

// The number of the cell `offset` away from each cell.
std::vector<double> numbers_at(Int3 offset) {
    std::vector<double> numbers;
    for (std::int64_t i = 0; i < rule_cells.product(); ++i) {
        const Int3 at = Int3{i % 5, i / 5 % 3, i / 15} + offset + rule_cells;
        numbers.push_back(static_cast<double>(at.x % 5 + 5 * (at.y % 3 + 3 * (at.z % 2))));
    }
    return numbers;
}

TEST_P(Stepping, FollowsEachKindOfRule) {
    Rig rig(rules_program(), *device);
    const std::vector<double> numbers = numbers_at({}), above = numbers_at({0, 1, 0});
    rig.set_fields({{"decaying", numbers}, {"moving", numbers}, {"fixed", numbers}});
    const double h = 0.25;
    rig.engine().step(1, h, {}, 0);
    rig.engine().step(1 + h, h, {}, 0);

    const Fields fields = rig.fields();
    EXPECT_FALSE(fields.contains("doubled"));
    EXPECT_EQ(fields.at("fixed"), numbers);
    EXPECT_EQ(fields.at("moving"), numbers_at({2, -2, 2}));
    // Every third-order scheme of three stages has this factor, and integrates t² exactly.
    const double factor = 1 - h + h * h / 2 - h * h * h / 6;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto clock = [&](double t) { return t * t * t - 1 + 2 * above[i] * (t - 1); };
        EXPECT_NEAR(fields.at("decaying")[i], numbers[i] * factor * factor, 1e-13);
        EXPECT_NEAR(fields.at("clock")[i], clock(1 + 2 * h), 1e-13);
        EXPECT_NEAR(fields.at("counter")[i], clock(1 + h) + clock(1 + 2 * h), 1e-13);
    }
}

TEST_P(Stepping, SamplesLeaveTheSolutionAlone) {
    const Fields start{{"decaying", numbers_at({})}, {"moving", numbers_at({1, -1, 1})}};
    Rig sampled(rules_program(), *device), plain(rules_program(), *device);
    for (Rig* rig : {&sampled, &plain}) rig->set_fields(start);

    std::vector<double> expected = numbers_at({});
    for (double& value : expected) value += 0.5;
    EXPECT_EQ(sampled.samples(0.5).at("moving[-1, 1, -1] + t"), expected);
    for (Rig* rig : {&sampled, &plain}) rig->run(1, 0.1);
    sampled.samples();
    EXPECT_TRUE(same_bits(sampled.run(1, 0.1), plain.run(1, 0.1)));
}

TEST_P(Stepping, ReportsOnTheStateThatAStepStartedFrom) {
    Rig rig(rules_program(), *device);
    rig.set_fields({{"decaying", numbers_at({})}});
    EXPECT_EQ(rig.engine().inspect(0).stable_step, 1. / 29);
    const StepReport report = rig.engine().step(0, 0.5, {}, 7);
    EXPECT_EQ(report.stable_step, 1. / 29);
    EXPECT_EQ(report.signal, 7);
    EXPECT_FALSE(report.non_finite);
    EXPECT_GT(rig.engine().step(0.5, 0.5, {}, 0).stable_step, 1. / 29);
}

TEST_P(Stepping, NamesTheFirstCellThatIsNotFinite) {
    for (const double bad : {NAN, INFINITY, -INFINITY}) {
        Rig rig(rules_program(), *device);
        Fields fields{{"fixed", numbers_at({})}, {"counter", numbers_at({})}};
        fields["fixed"][4 + 5 * (1 + 3 * 1)] = fields["fixed"][29] = fields["counter"][0] = bad;
        rig.set_fields(fields);
        for (const StepReport& report : {rig.engine().inspect(0), rig.engine().step(0, 1, {}, 0)}) {
            const NonFinite found = report.non_finite.value_or(NonFinite{});
            EXPECT_EQ(found.field, "fixed");
            EXPECT_EQ(found.cell, (Int3{4, 1, 1}));
        }
    }
}

}  // namespace
}  // namespace larmor::harness
