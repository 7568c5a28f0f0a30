#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>

#include "acc/toolchain/nvrtc.hpp"

namespace larmor {

// A fixture with NVIDIA's own NVRTC, even while the doubles are in use. It skips if there is none.
class RealNvrtc : public testing::Test {
protected:
    void SetUp() override {
        try {
            nvrtc = std::make_unique<acc::Nvrtc>(std::nullopt);
        } catch (const std::runtime_error& absent) {
            GTEST_SKIP() << absent.what();
        }
    }

    std::unique_ptr<acc::Nvrtc> nvrtc;
};

}  // namespace larmor
