#include "reference/ulps.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace larmor::reference {
namespace {

template <class T>
Real ulp_in(Real value) {
    using Limits = std::numeric_limits<T>;
    const int exponent =
        std::ilogb(std::clamp<Real>(std::abs(value), Limits::min(), Limits::max()));
    return std::ldexp(Real{Limits::epsilon()}, exponent);
}

}  // namespace

Real ulp(Real value, Precision precision) {
    return precision == Precision::float32 ? ulp_in<float>(value) : ulp_in<double>(value);
}

void UlpErrors::add(double computed, Real expected, Precision precision) {
    constexpr double infinite = std::numeric_limits<double>::infinity();
    const Real error = std::abs(computed - expected);
    if (!std::isfinite(error)) {
        merge({infinite, infinite, infinite, 1, 1});
        return;
    }
    const auto ulps = static_cast<double>(error / ulp(expected, precision));
    merge({static_cast<double>(error), ulps, ulps, ulps > ulp_bound ? 1 : 0, 1});
}

void UlpErrors::merge(const UlpErrors& other) {
    // Of equal errors the one with more ulps counts, wherever it lies.
    if (std::tie(other.largest_error, other.ulps_at_largest_error) >
        std::tie(largest_error, ulps_at_largest_error)) {
        largest_error = other.largest_error;
        ulps_at_largest_error = other.ulps_at_largest_error;
    }
    worst_ulps = std::max(worst_ulps, other.worst_ulps);
    cells_above_bound += other.cells_above_bound;
    cells += other.cells;
}

}  // namespace larmor::reference
