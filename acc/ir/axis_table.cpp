#include "acc/ir/axis_table.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "base/fingerprint.hpp"
#include "base/lagrange.hpp"

namespace larmor::acc {

AxisTable::AxisTable(std::int64_t cells, const std::function<double(double)>& function) {
    for (std::int64_t half = -2 * margin; half < 2 * (cells + margin); ++half)
        values_.push_back(function(static_cast<double>(half) / 2));
}

AxisTable::AxisTable(const std::vector<double>& by_cell)
    : AxisTable(std::ssize(by_cell), [&](double place) {
          const auto cell = static_cast<std::int64_t>(place);
          return by_cell[std::clamp<std::int64_t>(cell, 0, std::ssize(by_cell) - 1)];
      }) {}

std::uint64_t AxisTable::digest() const { return fingerprint(fmt::format("{}", values_)); }

double AxisTable::at(double place) const {
    constexpr int points = 6;
    const auto last = static_cast<double>(values_.size() - 1);
    const double entry = std::clamp(2 * (place + margin), 0.0, last);
    if (entry == std::floor(entry)) return values_[static_cast<std::size_t>(entry)];

    const double first = std::clamp(std::floor(entry) - 2, 0.0, last + 1 - points);
    double value = 0;
    for (auto known = static_cast<std::size_t>(first);
         const double weight : lagrange_weights(points, entry - first)) {
        value += weight * values_[known++];
    }
    return value;
}

}  // namespace larmor::acc
