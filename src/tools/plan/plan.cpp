#include "tools/plan/plan.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/format.hpp"
#include "engine/engine.hpp"
#include "grid/exchange_plan.hpp"
#include "run/setup/placement.hpp"
#include "run/setup/wide_traffic.hpp"
#include "tools/json.hpp"
#include "tools/plan/proposal.hpp"

namespace larmor {
namespace {

// Bytes are those of the busiest device.
struct PlanFigures {
    Decomposition decomposition;
    double on_node_bytes = 0, off_node_bytes = 0;  // sent in one exchange
    std::int64_t messages = 0;
    double memory_bytes = 0;
    double efficiency = 0;
    WideTraffic wide;
};

void check_rates(const Rates& rates) {
    if (!std::isfinite(rates.compute_ns) || rates.compute_ns <= 0) {
        throw InputError(fmt::format("--compute-ns must be positive, not {}", rates.compute_ns));
    }
    if (!std::isfinite(rates.link_ns) || rates.link_ns < 0) {
        throw InputError(fmt::format("--link-ns must be 0 or more, not {}", rates.link_ns));
    }
}

PlanFigures figures_of(const Problem& problem, const Machine& machine, const Rates& rates) {
    const Geometry& grid = problem.settings.grid;
    const acc::Footprint footprint = problem.program.step_footprint();
    const Decomposition decomposition(grid.cells, machine, HaloCost::real(footprint),
                                      decomposition_options(problem.settings));
    const ExchangePlan exchange =
        plan_exchange(decomposition, decomposition.busiest_rank(), footprint);
    const Traffic traffic = traffic_of(exchange);
    return {
        .decomposition = decomposition,
        .on_node_bytes = static_cast<double>(traffic.on_node * bytes_of(grid.precision)),
        .off_node_bytes = static_cast<double>(traffic.off_node * bytes_of(grid.precision)),
        .messages = std::ssize(exchange.sends),
        .memory_bytes = static_cast<double>(memory_needed(
            problem.program, decomposition, problem.planned_backend(), problem.particles.counts)),
        .efficiency = model_efficiency(grid.cells, acc::radius_of(footprint), machine, rates),
        .wide = wide_traffic(problem, decomposition),
    };
}

void describe_plan(const PlanFigures& plan, const Rates& rates, Log& log) {
    const Decomposition& layout = plan.decomposition;
    log.item("grid", format_extent(layout.cells()) + " cells");
    log.item("nodes", format_extent(layout.node_grid()));
    log.item("devices", fmt::format("{} in each node, with up to {} cells each",
                                    format_extent(layout.device_grid()),
                                    format_extent(layout.largest_extent())));
    log.item("halos",
             fmt::format("a device sends {} on its node and {} off it, in {} an exchange",
                         format_bytes(plan.on_node_bytes), format_bytes(plan.off_node_bytes),
                         format_count(plan.messages, "message")));
    if (const std::string sent = describe(plan.wide); !sent.empty())
        log.item("traffic", sent + ", which the efficiency and the time below leave out");
    log.item("memory", format_bytes(plan.memory_bytes) + " a device");
    log.item("efficiency",
             fmt::format("{:.1f}% by the model, at {} ns a cell computed and {} ns a cell sent",
                         100 * plan.efficiency, rates.compute_ns, rates.link_ns));
}

Json plan_as_json(const PlanFigures& plan) {
    return {{"node_grid", json_triple(plan.decomposition.node_grid())},
            {"device_grid", json_triple(plan.decomposition.device_grid())},
            {"model_efficiency", plan.efficiency},
            {"cells", json_triple(plan.decomposition.cells())},
            {"device_cells", json_triple(plan.decomposition.largest_extent())},
            {"on_node_bytes", plan.on_node_bytes},
            {"off_node_bytes", plan.off_node_bytes},
            {"messages", plan.messages},
            {"transform_bytes", plan.wide.transform_bytes},
            {"particle_bytes", plan.wide.particle_bytes},
            {"memory_bytes", plan.memory_bytes}};
}

}  // namespace

std::string plan_job(const CaseDocument& document, Purpose purpose, const PlanOptions& options,
                     Log& log) {
    check_rates(options.rates);
    const Problem problem(document, load_case(document), purpose);
    const PlanFigures plan = figures_of(problem, options.machine, options.rates);
    const Proposal proposal(problem, plan.decomposition, options);

    Json result = plan_as_json(plan);
    describe_plan(plan, options.rates, log);
    proposal.report(log, result);
    return json_line(result);
}

}  // namespace larmor
