#include "run/outputs/record_output.hpp"

#include <algorithm>
#include "comm/together.hpp"
#include "io/records.hpp"
#include "run/outputs/recorders.hpp"

namespace larmor {
namespace {

class RecordOutput final : public Output {
public:
    // Without times there is no recorder.
    RecordOutput(const OutputFolder& folder, const std::optional<OutputTimes>& times,
                 Recorder recorder, SampleGroups groups, const RunRecord* resumed,
                 Communicator ranks)
        : bookmark_(folder.path.filename().string() + "_files"),
          cadence_(Cadence::at(times)),
          take_(std::move(recorder.take)),
          groups_(groups),
          ranks_(std::move(ranks)) {
        std::optional<RecordCut> cut;
        if (resumed != nullptr) {
            cut = {resumed->step, static_cast<std::int64_t>(bookmark(*resumed, bookmark_, 0))};
        }
        together(ranks_, [&] {
            if (ranks_.is_root())
                writer_.emplace(folder.path, std::move(recorder.layout), cut, folder.lock);
        });
    }

    void observe(Simulation& simulation) override {
        const Clock& clock = simulation.clock();
        if (!cadence_.due(clock)) return;
        CellValues values = simulation.cell_values(groups_);
        Record record{clock.time, clock.step, take_(values)};
        together(ranks_, [&] {
            if (writer_) writer_->append(std::move(record));
        });
    }

    void secure(Bookmarks& bookmarks) override {
        together(ranks_, [&] {
            if (writer_) writer_->flush();
        });
        const std::int64_t files = ranks_.broadcast_value(writer_ ? writer_->segments() : 0);
        if (files > 0) bookmarks[bookmark_] = static_cast<double>(files);
    }

private:
    std::string bookmark_;
    Cadence cadence_;
    Recorder::Take take_;
    SampleGroups groups_;
    Communicator ranks_;
    std::optional<RecordWriter> writer_;  // on the first rank
};

}  // namespace

std::vector<std::unique_ptr<Output>> make_record_outputs(const Placement& placement,
                                                         const Team& team,
                                                         const OutputFolder& folder,
                                                         const RunRecord* resumed, Log& log) {
    const AnalysisSettings& settings = placement.problem.settings.analysis;
    const AnalysisPlan& plan = placement.problem.analysis;
    std::vector<std::unique_ptr<Output>> outputs;
    const auto add = [&](const char* name, const std::optional<OutputTimes>& times,
                         const SampledValues& values, const auto& make_recorder) {
        Recorder recorder = times ? make_recorder(placement, team) : Recorder{};
        if (const Geometry& grid = placement.problem.settings.grid; grid.is_curved())
            recorder.layout.coordinate_system = grid.coordinates_name();
        // A quantity of the user's may have either name.
        if (std::ranges::count(values.labels, "parameters", &Label::name) == 0)
            recorder.layout.parameters = placement.problem.parameters;
        if (std::ranges::count(values.labels, "constants", &Label::name) == 0)
            recorder.layout.constants = placement.problem.constants;
        outputs.push_back(std::make_unique<RecordOutput>(
            OutputFolder{folder.path / name, folder.lock}, times, std::move(recorder),
            values.groups, resumed, placement.ranks));
    };
    add(run_files::spectra, settings.spectra.every, plan.spectra,
        [&](const Placement& placed, const Team& own) {
            if (!plan.degree_spectra.empty()) return degree_spectra_recorder(placed, own);
            return spectra_recorder(placed, own, choose_fft(own, log), log);
        });
    add(run_files::averages, settings.averages.every, plan.averages, averages_recorder);
    add(run_files::slices, settings.slices.every, plan.slices, slices_recorder);
    add(run_files::histograms, settings.histograms.every, plan.histograms, histograms_recorder);
    add(run_files::structure, settings.structure.every, plan.structure, structure_recorder);
    return outputs;
}

}  // namespace larmor
