#pragma once

#include <string>

#include "support/paths.hpp"
#include "support/scoped_env.hpp"

namespace larmor {

// Until the end of the scope, a CUDA device that is opened runs on the doubles. Any four
// successive seeds cover every style of ordering stream work.
class UseDoubles {
public:
    explicit UseDoubles(int seed = 0) : seed_("LARMOR_DOUBLE_SEED", std::to_string(seed)) {}

private:
    ScopedEnv libraries_{"LARMOR_CUDA_LIBRARIES", doubles_dir().string()};
    ScopedEnv seed_;
};

}  // namespace larmor
