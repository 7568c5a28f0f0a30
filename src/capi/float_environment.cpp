#include "capi/float_environment.hpp"

namespace larmor {
namespace {

void set_environment(const std::fenv_t* environment, int threads) {
#pragma omp parallel num_threads(threads)
    std::fesetenv(environment);
}

}  // namespace

DefaultFloatEnvironment::DefaultFloatEnvironment() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() { set_environment(&callers_, threads_); }

void DefaultFloatEnvironment::extend_to(int threads) {
    threads_ = threads;
    set_environment(FE_DFL_ENV, threads_);
}

}  // namespace larmor
