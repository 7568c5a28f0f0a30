#pragma once

#include <string>
#include <vector>

#include "acc/ir/equations.hpp"

namespace larmor::acc {

class Expander;
struct LoadedModel;

// A number or a vector in each cell, with its expression as it was written.
struct Quantity {
    std::string name, text;
    std::vector<NamedNode> components;
};

// Half the square of `left`'s modes, or if there is a `right` their product with its modes.
struct Spectrum {
    Quantity left;
    std::vector<NamedNode> right;
};

// What a model offers for analysis: its `spectrum`, `average`, `slice` and `planar_rms`.
struct Outputs {
    std::vector<Spectrum> spectra;
    std::vector<Quantity> averages, slices, planar_rms;
};

Outputs elaborate_outputs(Expander& expander, const LoadedModel& model);

// Why the two sides of a spectrum don't go together, or nothing.
std::string mismatch_in(const Spectrum& spectrum);

}  // namespace larmor::acc
