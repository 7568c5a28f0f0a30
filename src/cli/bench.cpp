#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/json.hpp"
#include "comm/together.hpp"
#include "run/benchmark.hpp"
#include "run/format.hpp"
#include "run/run.hpp"

namespace larmor {

Status bench_command(const BenchArguments& arguments, Job& job) {
    Setup setup(arguments.input.document());
    setup.loaded.settings.time.end.reset();
    const Communicator& ranks = job.ranks();
    Log& log = job.open_log(arguments.json);

    const bool whole_case = arguments.input.case_file().has_value();
    const Problem problem = together(ranks, [&] {
        return Problem(setup.document, std::move(setup.loaded),
                       whole_case ? Purpose::run : Purpose::stepping);
    });
    const Placement placement(problem, setup.hardware, ranks);
    placement.describe(log);
    const StepTimes times = time_steps(placement, arguments.steps, log);
    const double bandwidth = copy_bandwidth(placement);

    // A median would leave out the diagnostics, which only some steps have.
    const Geometry& grid = problem.settings.grid;
    const double to_ns = 1e9 / static_cast<double>(grid.cells.product());
    const double ns = to_ns * (whole_case ? times.mean() : times.percentile(50));
    const double device_ns = ns * ranks.size();
    const double floor_ns = 1e9 * least_traffic(problem) / bandwidth;

    log.item("steps",
             fmt::format("{}: median {:.4g} ms; 10th and 90th percentiles {:.4g} and {:.4g}",
                         arguments.steps, 1e3 * times.percentile(50), 1e3 * times.percentile(10),
                         1e3 * times.percentile(90)));
    if (whole_case) log.item("series", fmt::format("{:.4g} ms a step", 1e3 * times.diagnostics));
    log.item("copy", fmt::format("{:.4g} GB/s a device: a floor of {:.3g} ns, {:.0f}% of the step",
                                 bandwidth / 1e9, floor_ns, 100 * floor_ns / device_ns));
    log.note(fmt::format("{:.4g} ns per cell per step", ns) +
             (ranks.size() > 1 ? fmt::format(", {:.4g} on each device", device_ns) : ""));

    if (!arguments.json || !ranks.is_root()) return Status::finished;
    JsonObject percentiles;
    for (const int percent : {0, 10, 50, 90, 100}) {
        percentiles.number(std::to_string(percent), to_ns * times.percentile(percent));
    }
    JsonObject()
        .number("ns_per_cell_step", ns)
        .number("device_ns_per_cell_step", device_ns)
        .object("percentiles", percentiles)
        .number("diagnostics_ns_per_cell_step", to_ns * times.diagnostics)
        .number("copy_gb_per_s", bandwidth / 1e9)
        .number("memory_floor_fraction", floor_ns / device_ns)
        .number("steps", static_cast<double>(arguments.steps))
        .triple("cells", grid.cells)
        .number("order", grid.order)
        .text("precision", precision_name(grid.precision))
        .number("ranks", ranks.size())
        .triple("parts", placement.decomposition.parts())
        .text("device", setup.hardware.device().description())
        .text("schedules", times.schedules)
        .print();
    return Status::finished;
}

}  // namespace larmor
