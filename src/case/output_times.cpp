#include "case/output_times.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "case/value.hpp"

namespace larmor {
namespace {

// 30 * 0.01 is below 3 * 0.1 in binary, yet that step is the one meant.
double nudged(double value, int direction) {
    return value + direction * 4 * std::numeric_limits<double>::epsilon() * std::abs(value);
}

}  // namespace

double OutputTimes::passed(double time) const {
    if (kind == Kind::interval) return std::floor(nudged(time / interval, 1));
    if (kind == Kind::list)
        return static_cast<double>(std::ranges::upper_bound(list, nudged(time, 1)) - list.begin());
    const double ratio = nudged(time / first, 1);
    return ratio < 1 ? 0 : 1 + std::floor(nudged(per_decade * std::log10(ratio), 1));
}

bool OutputTimes::includes_start(double time) const {
    const double just_before = time - 1e-12 * std::abs(time) - std::numeric_limits<double>::min();
    return kind == Kind::interval || passed(time) > passed(just_before);
}

double OutputTimes::count_in(double start, double end) const {
    return passed(end) - passed(start) + (includes_start(start) ? 1 : 0);
}

OutputTimes read_output_times(const CaseValue& value) {
    if (value.entry().is_scalar()) return {.interval = value.positive()};
    if (value.entry().kind == Entry::Kind::table) {
        value.allow_only({"first", "per_decade"});
        return {.kind = OutputTimes::Kind::logarithmic,
                .first = value.require("first", "0.1").positive(),
                .per_decade = value.require("per_decade", "10").between(0.01, 1e6)};
    }
    OutputTimes times{.kind = OutputTimes::Kind::list};
    for (const CaseValue& time : value.members()) times.list.push_back(time.number());
    if (times.list.empty()) value.refuse("is an empty list; give some times, or leave it out");
    std::ranges::sort(times.list);
    return times;
}

}  // namespace larmor
