#include "run/setup/joint_bins.hpp"

#include <limits>

#include "acc/ir/term.hpp"

namespace larmor {
namespace {

using acc::Op;
using acc::Term;

// The same range as a plain histogram's.
std::array<Term, 2> bounds_of(Term value, const Binning& binning) {
    if (const auto& range = binning.range)
        return {value.number(range->front()), value.number(range->back())};
    const Term infinity = value.number(std::numeric_limits<double>::infinity());
    const Term is_finite = value.of(Op::abs) < infinity;
    const Term low = -is_finite.choose(-value, -infinity).of(Op::reduce_max);
    const Term high = is_finite.choose(value, -infinity).of(Op::reduce_max);
    const Term margin = (low < high).choose(value.number(0), value.number(0.5));
    return {low - margin, high + margin};
}

}  // namespace

acc::NodeId joint_bin(acc::Graph& graph, std::array<acc::NodeId, 2> values,
                      const std::array<Binning, 2>& binnings) {
    Term number{&graph, graph.constant(0)}, is_inside = number.number(1), is_number = is_inside;
    for (const std::size_t i : {1, 0}) {
        const Term value{&graph, values.at(i)};
        const Term bins = value.number(static_cast<double>(binnings.at(i).bins));
        const auto [low, high] = bounds_of(value, binnings.at(i));
        const Term bin =
            (low < high).choose((value - low) * bins / (high - low), value.number(0)).of(Op::floor);
        number = number * bins + bin.with(Op::min, bins - value.number(1));
        is_inside = is_inside.with(Op::logical_and, low.with(Op::less_equal, value))
                        .with(Op::logical_and, value.with(Op::less_equal, high));
        is_number = is_number.with(
            Op::logical_and,
            value.with(Op::less_equal, value.number(std::numeric_limits<double>::infinity())));
    }
    const Term nan = number.number(std::numeric_limits<double>::quiet_NaN());
    return is_inside.choose(number, is_number.choose(number.number(-1), nan)).id;
}

}  // namespace larmor
