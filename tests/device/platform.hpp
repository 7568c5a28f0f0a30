#pragma once

#include <optional>
#include <ostream>

#include "device/cuda/driver.hpp"
#include "doubles/use_doubles.hpp"
#include "rig.hpp"

namespace larmor {

struct Platform {
    const char* name;
    DeviceKind kind;
    std::optional<int> doubles_seed;
};

inline std::ostream& operator<<(std::ostream& out, const Platform& platform) {
    return out << platform.name;
}

inline std::vector<Platform> cuda_platforms() {
    return {{"DoublesNewestFirst", DeviceKind::cuda, 0},
            {"DoublesByStream", DeviceKind::cuda, 1},
            {"DoublesMixed", DeviceKind::cuda, 2},
            {"DoublesEager", DeviceKind::cuda, 3},
            {"RealGpu", DeviceKind::cuda, std::nullopt}};
}

// Only a machine without a GPU skips. One whose GPU doesn't work fails.
class OnPlatform : public testing::TestWithParam<Platform> {
protected:
    void SetUp() override {
        if (const auto seed = GetParam().doubles_seed) doubles_.emplace(*seed);
        try {
            rig = std::make_unique<Rig>(GetParam().kind);
        } catch (const cuda::NoGpu& absent) {
            if (doubles_) throw;
            GTEST_SKIP() << absent.what();
        }
    }

private:
    ScopedEnv real_libraries_{"LARMOR_CUDA_LIBRARIES", std::nullopt};
    std::optional<UseDoubles> doubles_;

protected:
    std::unique_ptr<Rig> rig;
};

}  // namespace larmor
