#include "run/series_output.hpp"

#include "comm/together.hpp"

namespace larmor {

SeriesOutput::SeriesOutput(const Placement& placement, const std::filesystem::path& path,
                           const std::optional<SeriesCut>& cut)
    : ranks_(placement.ranks), schedule_(placement.problem.series_schedule()) {
    together(ranks_, [&] {
        if (ranks_.is_root()) writer_.emplace(path, placement.problem.diagnostics, cut);
    });
}

void SeriesOutput::observe(Simulation& simulation) {
    on_schedule_ = schedule_.due(simulation.clock());
    if (on_schedule_) add_row(simulation);
}

void SeriesOutput::secure() {
    together(ranks_, [&] {
        if (writer_) writer_->sync();
    });
}

void SeriesOutput::add_last_row(Simulation& simulation) {
    if (!on_schedule_) add_row(simulation);
}

void SeriesOutput::add_row(Simulation& simulation) {
    latest_ = simulation.measure();
    const Clock& clock = simulation.clock();
    together(ranks_, [&] {
        if (writer_) writer_->append(clock.step, clock.time, clock.dt, latest_.diagnostics);
    });
}

}  // namespace larmor
