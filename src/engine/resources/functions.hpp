#pragma once

#include <map>
#include <memory>
#include <vector>

#include "acc/emit/emit.hpp"
#include "acc/ir/program.hpp"
#include "engine/kernel_loader.hpp"

namespace larmor {

// All the compiled code that a program needs, with its kernels on their plain schedules.
struct Functions {
    using Loaded = std::shared_ptr<const Function>;

    std::vector<Loaded> kernels;
    std::vector<Loaded> ghost_fills;                        // null for a fill without slabs
    std::map<int, Loaded> rescale, derive;                  // by kernel
    std::vector<Loaded> particle_kernels, particle_passes;  // the second by species
    Loaded box_copy;
    Loaded slide;                        // under shear
    Loaded ring_filter;                  // with poles
    Loaded sum_cells, fill_mean_tables;  // for partial means on a GPU
};

// Collective.
Functions load_functions(const acc::Program& program, const acc::Emitter& emitter,
                         KernelLoader& loader);

}  // namespace larmor
