#include "engine/step_split.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace larmor {
namespace {

TEST(StepSplit, CountsEachMomentOnceAndOnlyTheExchangeThatShows) {
    const std::vector<TaskTime> tasks{{"pack", 0, 1},
                                      {"in flight", 0, 8},
                                      {"substep", 1, 6},
                                      {"unpack", 3, 4},
                                      {"in flight", 0, 3},
                                      {"substep", 8, 9},
                                      {"wait for the time step", 9, 20}};
    const StepSplit split = split_step(tasks);
    EXPECT_EQ(split.packing, 2);
    EXPECT_EQ(split.computation, 5);
    EXPECT_EQ(split.exchange, 2);
}

}  // namespace
}  // namespace larmor
