#pragma once

#include <optional>
#include <vector>

#include "analysis/histogram.hpp"
#include "analysis/selection.hpp"
#include "analysis/structure.hpp"
#include "base/snippet.hpp"
#include "case/output_times.hpp"

namespace larmor {

// The keys of [output] on spectra, planar averages, slices, histograms and structure functions.
struct AnalysisSettings {
    struct Quantities {
        std::optional<OutputTimes> every;
        std::vector<Binding> values;
    };

    Quantities spectra;  // beside the model's; a binding of two expressions is a cross spectrum
    Selection spectra_planes;

    Quantities averages;                    // these, like the next two, are instead of the model's
    std::vector<std::string> average_axes;  // those that each average keeps, as "z" or "xy"

    Quantities slices;
    std::vector<Selection> slice_planes;  // across different axes

    Quantities histograms;
    std::vector<Binning> binnings;  // one for each value

    // Of two numbers together.
    struct Joint {
        std::array<Binding, 2> values;
        std::array<Binning, 2> binnings;
    };
    std::vector<Joint> joint_histograms;

    Quantities structure;
    StructureRequest structure_request;
};

}  // namespace larmor
