#pragma once

#include "engine/harness.hpp"

namespace larmor::harness {

// A fixture for LARMOR_ON_EACH_DEVICE.
class OnEachDevice : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        device = GetParam() == "Cpu" ? cpu() : GetParam() == "Doubles" ? doubles() : real_gpu();
        if (!device) GTEST_SKIP() << "no GPU";
    }

    std::unique_ptr<Device> device;
};

}  // namespace larmor::harness

#define LARMOR_ON_EACH_DEVICE(Suite)                                                \
    class Suite /* NOLINT(bugprone-macro-parentheses) */ : public OnEachDevice {};  \
    INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("Cpu", "Doubles", "RealGpu"), \
                             [](const auto& test) { return test.param; })
