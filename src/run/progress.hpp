#pragma once

#include <string>
#include <vector>

#include "io/case.hpp"
#include "run/clock.hpp"
#include "run/log.hpp"
#include "run/stopwatch.hpp"

namespace larmor {

// How far a run has come: one updating line on a terminal. The log, and any other output, get a
// line for each twentieth of the run and at least one every few minutes.
class Progress {
public:
    Progress(const Case& settings, std::vector<std::string> diagnostics, const Clock& start,
             Log& log);

    // Call it after every step. `values` are the latest diagnostics, and `fresh` if of this step.
    void update(const Clock& clock, const std::vector<double>& values, bool fresh);

    // The last line, which stays on the screen.
    void finish(const Clock& clock, const std::vector<double>& values);

    // "1200 steps in 14.1 s, 131 ns per cell per step"
    std::string summary(const Clock& clock) const;

private:
    double fraction_done(const Clock& clock) const;  // of what remained at the start
    std::string line(const Clock& clock, const std::vector<double>& values, int width) const;

    TimeSettings time_;
    double cells_;
    std::vector<std::string> diagnostics_;
    Clock start_;
    Log& log_;
    bool terminal_;
    Stopwatch running_, since_line_, since_status_;
    double next_fraction_ = 0;
};

}  // namespace larmor
