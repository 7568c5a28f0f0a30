#include "grid/scaling_model.hpp"

#include <algorithm>

#include "grid/optimizer.hpp"

namespace larmor {

double Rates::step_ns(double cells_computed, double cells_sent) const {
    return std::max(cells_computed * compute_ns, 2 * cells_sent * link_ns);
}

double model_efficiency(Int3 cells, Int3 radius, const Machine& machine, const Rates& rates) {
    const HaloCost cost = HaloCost::published(radius);
    const Int3 node_grid = best_split(cells, machine, cost, std::nullopt, rates).nodes;
    const auto devices = static_cast<double>(machine.devices_per_node);
    const double share = static_cast<double>(divide_up(cells, node_grid).product()) / devices;
    const double ideal_share =
        static_cast<double>(cells.product()) / static_cast<double>(machine.nodes) / devices;
    return rates.step_ns(ideal_share, 0) / rates.step_ns(share, cost.of_node(cells, node_grid));
}

}  // namespace larmor
