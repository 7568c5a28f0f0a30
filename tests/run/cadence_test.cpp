#include "run/setup/cadence.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

namespace larmor {
namespace {

std::vector<Clock> records(const Cadence& schedule, Clock clock, double end) {
    const double start = clock.time;
    std::vector<Clock> due;
    for (;; clock = advanced(clock, start, end)) {
        if (schedule.due(clock)) due.push_back(clock);
        if (clock.time >= end) return due;
    }
}

TEST(Cadence, DoesNotDriftOverTenThousandIntervals) {
    const auto due = records(Cadence::at(OutputTimes{.interval = 0.1}), {.dt = 0.0137}, 1000);
    ASSERT_EQ(due.size(), 10'001);
    for (std::size_t n = 1; n < due.size(); ++n) {
        const double wanted = 0.1 * static_cast<double>(n);
        EXPECT_GE(due[n].time, wanted * (1 - 1e-15));
        EXPECT_LT(due[n].previous_time, wanted);
    }
}

TEST(Cadence, AnIntervalOfWholeStepsHitsThoseSteps) {
    const auto due = records(Cadence::at(OutputTimes{.interval = 0.1}), {.dt = 0.01}, 1000);
    ASSERT_EQ(due.size(), 10'001);
    for (std::size_t n = 0; n < due.size(); ++n) EXPECT_EQ(due[n].step, 10 * n);
}

TEST(Cadence, CountsFromZeroWhateverTheStart) {
    std::vector<double> times;
    for (const Clock& clock :
         records(Cadence::at(OutputTimes{.interval = 1.0}), {.time = -1.5, .dt = 0.25}, 1.5)) {
        times.push_back(clock.time);
    }
    EXPECT_THAT(times, testing::ElementsAre(-1.5, -1, 0, 1));
}

TEST(Cadence, FiresOnceAStepAtMostAndNeverWithoutAnInterval) {
    EXPECT_EQ(records(Cadence::at(OutputTimes{.interval = 1e-320}), {.dt = 0.5}, 5).size(), 11);
    EXPECT_EQ(records(Cadence::at(std::nullopt), {.dt = 0.5}, 5).size(), 0);
    EXPECT_EQ(records(Cadence::every_steps(4), {.dt = 0.5}, 5).size(), 3);
}

TEST(Clock, LandsOnTheEndWithoutASliver) {
    for (const double dt : {0.1, 0.01, 0.015, 1e-3, 1.0 / 3}) {
        for (const int steps : {3, 7, 10, 1000, 100'000}) {
            const double end = std::nextafter(dt * steps, steps % 2 == 0 ? 0 : 1e9);
            const Clock last = records(Cadence::every_steps(1), {.dt = dt}, end).back();
            EXPECT_EQ(last.step, steps);
            EXPECT_EQ(last.time, end);
            EXPECT_EQ(last.last_dt, dt);
        }
    }
}

TEST(Clock, OnlyTheEndShortensAStep) {
    const Clock clock = advanced({.step = 3, .time = 1, .dt = 0.5}, 0, 1.125);
    EXPECT_EQ(clock.time, 1.125);
    EXPECT_EQ(clock.last_dt, 0.125);
    EXPECT_EQ(clock.dt, 0.5);
    EXPECT_EQ(advanced({.step = 3, .time = 1, .dt = 0.5}, 0, 7).time, 1.5);
}

}  // namespace
}  // namespace larmor
