#pragma once

#include <functional>
#include <vector>

#include "analysis/cell_values.hpp"
#include "device/line_fft.hpp"
#include "io/records/segment.hpp"
#include "run/setup/placement.hpp"

namespace larmor {

// One kind of analysis, as the records of a file. All here is collective, and the placement and
// the log outlive what is made from them.
struct Recorder {
    using Arrays = std::vector<std::vector<double>>;
    using Take = std::function<Arrays(CellValues&)>;

    RecordLayout layout;
    Take take;  // a record's arrays, on the first rank at least
};

// FFTW on a CPU, and cuFFT on a GPU. A GPU without cuFFT gets FFTW, with a warning.
FftPlanner choose_fft(const Team& team, Log& log);

Recorder spectra_recorder(const Placement& placement, Team team, const FftPlanner& planner,
                          Log& log);
Recorder degree_spectra_recorder(const Placement& placement, const Team& team);
Recorder averages_recorder(const Placement& placement, const Team& team);
Recorder slices_recorder(const Placement& placement, const Team& team);
Recorder histograms_recorder(const Placement& placement, const Team& team);
Recorder structure_recorder(const Placement& placement, const Team& team);

}  // namespace larmor
