#include "run/outputs/series_output.hpp"

#include <algorithm>
#include "comm/together.hpp"

namespace larmor {
namespace {

constexpr const char* scheduled_row_key = "scheduled_row";

}  // namespace

SeriesCut series_cut(const RunRecord& record) {
    return {.step = record.step, .keep_own_row = bookmark(record, scheduled_row_key, 1) != 0};
}

SeriesOutput::SeriesOutput(const Placement& placement, const OutputFolder& folder,
                           const RunRecord* resumed)
    : ranks_(placement.ranks),
      cadence_(placement.problem.series_cadence()),
      kf_(placement.problem.kf) {
    const auto cut = resumed != nullptr ? std::optional(series_cut(*resumed)) : std::nullopt;
    together(ranks_, [&] {
        if (!ranks_.is_root()) return;
        const Problem& problem = placement.problem;
        writer_.emplace(folder.path / run_files::series, problem.diagnostics, cut, folder.lock);
        if (problem.reports.empty()) return;
        std::vector<std::string> columns = problem.reports;
        if (std::ranges::count(columns, "kf") == 0) columns.emplace_back("kf");
        derived_.emplace(folder.path / run_files::derived, columns, cut, folder.lock);
    });
}

void SeriesOutput::observe(Simulation& simulation) {
    on_cadence_ = !simulation.clock().previous_time || cadence_.due(simulation.clock());
    if (on_cadence_) add_row(simulation);
}

void SeriesOutput::secure(Bookmarks& bookmarks) {
    bookmarks[scheduled_row_key] = on_cadence_ ? 1 : 0;
    together(ranks_, [&] {
        if (writer_) writer_->sync();
        if (derived_) derived_->sync();
    });
}

void SeriesOutput::add_last_row(Simulation& simulation) {
    if (!on_cadence_) add_row(simulation);
}

void SeriesOutput::add_row(Simulation& simulation) {
    latest_ = simulation.measure();
    const Clock& clock = simulation.clock();
    together(ranks_, [&] {
        if (writer_) writer_->append(clock.step, clock.time, clock.dt, latest_.diagnostics);
        std::vector<double> numbers = latest_.reports;
        numbers.push_back(kf_);
        if (derived_) derived_->append(clock.step, clock.time, clock.dt, numbers);
    });
}

}  // namespace larmor
