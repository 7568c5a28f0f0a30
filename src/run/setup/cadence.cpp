#include "run/setup/cadence.hpp"

#include <algorithm>
#include <limits>

namespace larmor {

bool Cadence::due(const Clock& clock) const {
    if (!times_) return steps_ > 0 && clock.step % steps_ == 0;
    if (!clock.previous_time) return times_->includes_start(clock.time);
    // A tiny interval would overflow its count.
    if (times_->interval > 0 && clock.last_dt >= 2 * times_->interval) return true;
    return times_->passed(clock.time) > times_->passed(*clock.previous_time);
}

double Cadence::period(double dt) const {
    if (times_ && times_->interval > 0) return std::max(1.0, times_->interval / dt);
    return steps_ > 0 ? static_cast<double>(steps_) : std::numeric_limits<double>::infinity();
}

}  // namespace larmor
