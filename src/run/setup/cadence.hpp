#pragma once

#include <cstdint>
#include <optional>

#include "case/output_times.hpp"
#include "run/setup/clock.hpp"

namespace larmor {

// When an output is written. It keeps no state, so a resumed run may change it freely.
class Cadence {
public:
    // At the first step that reaches each of the times. Never, without any.
    static Cadence at(std::optional<OutputTimes> times) { return {std::move(times), 0}; }
    static Cadence every_steps(std::int64_t steps) { return {std::nullopt, steps}; }

    bool due(const Clock& clock) const;

    // The steps from one record to the next, on average. Infinite unless they come evenly.
    double period(double dt) const;

private:
    Cadence(std::optional<OutputTimes> times, std::int64_t steps)
        : times_(std::move(times)), steps_(steps) {}

    std::optional<OutputTimes> times_;
    std::int64_t steps_;
};

}  // namespace larmor
