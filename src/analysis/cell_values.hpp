#pragma once

#include <functional>
#include <span>

#include "analysis/selection.hpp"
#include "grid/field_store.hpp"

namespace larmor {

// A list of values in each cell, cut into consecutive groups of a workload's samples, so that a
// long list needs no more memory than a step does.
struct SampleGroups {
    int first = 0;
    int size = 1;  // of each but the last
};

// Such a list in one state of a run, as doubles on the host. Reading it in order samples each
// group once. Nothing else may use the engine meanwhile.
class CellValues {
public:
    using Sampler = std::function<FieldStore&(int group)>;

    CellValues(SampleGroups groups, Sampler sample) : groups_(groups), sample_(std::move(sample)) {}

    // Fills the start of `cells` with this rank's part of the selection, x fastest. Collective.
    void read(int value, const Selection& selection, std::span<double> cells);

private:
    SampleGroups groups_;
    Sampler sample_;
    int group_ = -1;
    FieldStore* store_ = nullptr;
};

}  // namespace larmor
