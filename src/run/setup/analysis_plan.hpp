#pragma once

#include <optional>
#include <string>
#include <vector>

#include "acc/ir/workload.hpp"
#include "analysis/cell_values.hpp"
#include "analysis/spectra_request.hpp"
#include "case/case.hpp"

namespace larmor {

class Decomposition;

struct Label {
    std::string name, description;
};

// Numbers in each cell that the workload samples. It is empty for an output that is off.
struct SampledValues {
    std::vector<Label> labels;
    SampleGroups groups;
};

// A column of the series: the rms against one axis of a planar average.
struct PlanarColumns {
    int first_value = 0, components = 0;
    std::vector<int> axes;
};

// A spectrum by spherical-harmonic degree. Its values follow those of the one before.
struct DegreeSpectrum {
    int components = 1;     // of each factor
    bool is_cross = false;  // it has two factors
};

// The spectra, averages, slices and histograms of a case, in terms of its workload.
struct AnalysisPlan {
    SampledValues spectra;  // its labels are of the spectra, and its values those of the products
    SpectraRequest spectra_request;
    std::vector<DegreeSpectrum> degree_spectra;  // on a curved grid; the request has their spheres

    SampledValues averages, slices, structure, histograms;
    std::vector<Binning> binnings;  // by value

    // The last of the histograms' labels. Each has three values: its two, and then their joint_bin.
    int joint_histograms = 0;

    SampleGroups planar_groups;
    std::vector<PlanarColumns> planar_columns;

    int planar_values() const {
        return planar_columns.empty()
                   ? 0
                   : planar_columns.back().first_value + planar_columns.back().components;
    }
};

// Adds the samples to the workload, and the names of the planar columns to `diagnostics`. Checks
// the expressions of outputs that are off too. Throws InputError.
AnalysisPlan plan_analysis(const Case& settings, acc::Model& model, acc::Workload& workload,
                           std::vector<std::string>& diagnostics);

// What the analyses compute on, as far as their memory depends on it.
enum class AnalysisDevice { cpu, gpu_with_direct_buffers, gpu_with_staged_buffers };

// On the rank with the largest subdomain.
MemoryUse analysis_bytes(const AnalysisPlan& plan, const Case& settings,
                         const Decomposition& decomposition, AnalysisDevice device);

}  // namespace larmor
