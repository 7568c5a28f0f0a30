#include "tools/plan/budget.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/averages.hpp"
#include "analysis/harmonics.hpp"
#include "analysis/shells.hpp"

namespace larmor {
namespace {

// The latest checkpoint and the one before it stay while the next is written.
constexpr double checkpoints_at_once = 3;
constexpr double series_column_bytes = 22;

struct RunLength {
    std::optional<double> steps, duration;
};

RunLength run_length(const Problem& problem) {
    const TimeSettings& time = problem.settings.time;
    RunLength length;
    if (time.steps) length.steps = static_cast<double>(*time.steps);
    if (time.end) length.duration = std::max(0.0, *time.end - problem.settings.initial.time);
    if (!problem.fixed_dt || (!length.steps && !length.duration)) return length;

    // A quotient that is a whole number but for rounding needs no further step.
    const double dt = *problem.fixed_dt;
    const double duration = length.duration.value_or(INFINITY);
    const double steps =
        std::min(length.steps.value_or(INFINITY), std::ceil(duration / dt * (1 - 1e-12)));
    return {steps, std::min(duration, steps * dt)};
}

double number_of(const auto& items) { return static_cast<double>(items.size()); }
double cells_in(Int3 extent) { return static_cast<double>(extent.product()); }

struct RecordSize {
    const char* name;
    std::optional<OutputTimes> every;
    double bytes;
};

std::vector<RecordSize> record_sizes(const Problem& problem) {
    const Geometry& grid = problem.settings.grid;
    const AnalysisSettings& asked = problem.settings.analysis;
    const AnalysisPlan& plan = problem.analysis;
    double shells = 0, profile = 0, slice = 0, bins = 0, increments = 0;
    if (!plan.degree_spectra.empty()) {
        shells = static_cast<double>(Harmonics(grid).degrees()) *
                 number_of(plan.spectra_request.selection.planes);
    } else if (asked.spectra.every) {
        const Selection& planes = asked.spectra_planes;
        shells = static_cast<double>(Shells(grid, planes.axis).count()) *
                 std::max(1.0, number_of(planes.planes));
    }
    for (const Int3 extent : Averages::keeping(grid.cells, asked.average_axes))
        profile += cells_in(extent);
    for (const Selection& planes : asked.slice_planes)
        slice += cells_in(planes.extent_in(grid.cells));
    for (const Binning& binning : plan.binnings) bins += 2 * static_cast<double>(binning.bins) + 4;
    for (const auto& separations : asked.structure_request.separations)
        increments += number_of(separations) * number_of(asked.structure_request.orders);
    const auto value_bytes = static_cast<double>(bytes_of(grid.precision));
    return {
        {"snapshots", problem.settings.output.snapshot_every,
         static_cast<double>(problem.snapshot_bytes_a_cell()) * cells_in(grid.cells) +
             static_cast<double>(problem.particles.state_bytes)},
        {"trajectories", problem.settings.output.trajectories_every,
         static_cast<double>(problem.particles.trajectory_bytes)},
        {"spectra", asked.spectra.every, 8 * shells * number_of(plan.spectra.labels)},
        {"averages", asked.averages.every, 8 * profile * number_of(plan.averages.labels)},
        {"slices", asked.slices.every, value_bytes * slice * number_of(plan.slices.labels)},
        {"histograms", asked.histograms.every, 8 * bins},
        {"structure", asked.structure.every, 16 * increments * number_of(plan.structure.labels)}};
}

}  // namespace

Budget budget_of(const Problem& problem) {
    const Geometry& grid = problem.settings.grid;
    const RunLength length = run_length(problem);
    Budget budget{.steps = length.steps};
    budget.storage.emplace_back(
        "checkpoints", checkpoints_at_once * (number_of(problem.fields) * cells_in(grid.cells) *
                                                  static_cast<double>(bytes_of(grid.precision)) +
                                              static_cast<double>(problem.particles.state_bytes)));

    const auto add = [&](const RecordSize& record) {
        if (!record.every) return;
        if (!length.duration) {
            budget.uncounted.emplace_back(record.name);
            return;
        }
        const double start = problem.settings.initial.time;
        const double records =
            std::min(record.every->count_in(start, start + *length.duration * (1 + 1e-12)),
                     1 + length.steps.value_or(INFINITY));
        budget.storage.emplace_back(record.name, records * record.bytes);
    };
    for (const RecordSize& record : record_sizes(problem)) add(record);

    const double row = series_column_bytes * (3 + number_of(problem.diagnostics));
    if (const auto& every = problem.settings.output.series_every) {
        add({"series", every, row});
    } else if (length.steps) {
        const double rows = 1 + *length.steps / problem.series_cadence().period(1);
        budget.storage.emplace_back("series", std::floor(rows) * row);
    } else {
        budget.uncounted.emplace_back("series");
    }
    return budget;
}

}  // namespace larmor
