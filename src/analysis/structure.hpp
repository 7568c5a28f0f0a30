#pragma once

#include <array>
#include <vector>

#include "analysis/cell_values.hpp"
#include "base/geometry.hpp"
#include "grid/decomposition.hpp"
#include "spectral/redistribution.hpp"
#include "sums/exact_sums.hpp"

namespace larmor {

struct StructureRequest {
    std::vector<int> orders;
    std::array<std::vector<int>, 3> separations;  // in cells, by axis; an axis may have none
};

// The means of |f(x + l) - f(x)|^p along the axes, and of the same with its sign. No pair of cells
// spans a wall or a sheared face. The bits don't depend on the team. Collective.
class StructureFunctions {
public:
    StructureFunctions(StructureRequest request, const Geometry& grid,
                       const Decomposition& decomposition, const Team& team);

    static MemoryUse memory(const StructureRequest& request, const Decomposition& decomposition,
                            bool stages);

    // For each axis with separations, the unsigned and the signed means, separation fastest.
    std::vector<std::vector<double>> compute(CellValues& values, int value);

private:
    // The sharing in which a rank has whole lines along an axis.
    struct Lines {
        int axis;
        Block own;
        Redistribution gathering;
    };

    std::array<std::vector<double>, 2> means_along(const Lines& lines, const double* cells);

    StructureRequest request_;
    Geometry grid_;
    Team team_;
    SheetCopier copier_;
    ExactSums<prelude::IncrementTerms> sums_;
    std::vector<Lines> lines_;
    Buffer data_, spare_, staging_;
    std::int64_t staging_doubles_ = 0;
};

}  // namespace larmor
