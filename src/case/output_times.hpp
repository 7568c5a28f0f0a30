#pragma once

#include <vector>

namespace larmor {

class CaseValue;

// The simulation times at which an output is wanted.
struct OutputTimes {
    enum class Kind { interval, logarithmic, list };

    Kind kind = Kind::interval;
    double interval = 0;               // every multiple of it
    double first = 0, per_decade = 0;  // first * 10^(n / per_decade), from n = 0
    std::vector<double> list;          // rising

    // Rises by one at each of the times, less a margin for round-off.
    double passed(double time) const;

    // Whether the state that a run starts in is written.
    bool includes_start(double time) const;

    double count_in(double start, double end) const;
};

// From a number, a list, or { first, per_decade }.
OutputTimes read_output_times(const CaseValue& value);

}  // namespace larmor
