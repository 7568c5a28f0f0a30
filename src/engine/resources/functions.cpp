#include "engine/resources/functions.hpp"

#include "acc/emit/cuda/scalar_kernels.hpp"
#include "acc/emit/ghosts.hpp"
#include "acc/emit/particles.hpp"
#include "acc/emit/ring_filter.hpp"
#include "acc/emit/slide.hpp"
#include "engine/resources/mean_taker.hpp"

namespace larmor {

Functions load_functions(const acc::Program& program, const acc::Emitter& emitter,
                         KernelLoader& loader) {
    Functions functions;
    functions.kernels.resize(program.kernels.size());
    functions.ghost_fills.resize(program.ghost_fills.size());
    std::vector<KernelSource> sources;
    std::vector<Functions::Loaded*> places;
    const auto add = [&](Functions::Loaded& place, const std::string& name, std::string text) {
        sources.push_back({name, std::move(text)});
        places.push_back(&place);
    };

    for (int i = 0; i < std::ssize(program.kernels); ++i) {
        const acc::Kernel& kernel = program.kernels[i];
        add(functions.kernels[i], kernel.name,
            emitter.source(kernel, emitter.plain_schedule(kernel)));
        if (kernel.scales_on_device && kernel.count(acc::Gather::sum) > 0) {
            add(functions.rescale[i], "rescale", acc::rescale_source(kernel));
        }
    }
    for (std::size_t i = 0; i < program.ghost_fills.size(); ++i) {
        const acc::GhostFill& fill = program.ghost_fills[i];
        if (fill.slabs.empty()) continue;
        add(functions.ghost_fills[i], fill.kernel.name,
            acc::ghost_source(fill, emitter.target(), emitter.layout()));
    }
    for (const acc::Task& task : program.step.tasks) {
        if (const auto* derive = std::get_if<acc::Derive>(&task.work)) {
            add(functions.derive[derive->kernel], "derive", acc::derive_source(program, *derive));
        }
    }
    add(functions.box_copy, "copy_boxes", emitter.emit_box_copy());
    const acc::Backend backend = emitter.target().backend;
    if (const Geometry& grid = program.equations.geometry; grid.slides()) {
        add(functions.slide, "slide_halos", acc::slide_source(backend, grid.precision));
    }
    if (program.equations.geometry.has_poles()) {
        add(functions.ring_filter, "filter_rings",
            acc::ring_filter_source(backend, emitter.layout()));
    }
    functions.particle_kernels.resize(program.particle_kernels.size());
    for (std::size_t i = 0; const acc::ParticleKernel& kernel : program.particle_kernels)
        add(functions.particle_kernels[i++], "on_particles",
            acc::particle_kernel_source(program.equations, kernel, backend, emitter.layout()));
    functions.particle_passes.resize(program.equations.species.size());
    for (int species = 0; Functions::Loaded & passes : functions.particle_passes)
        add(passes, "particle_pass",
            acc::particle_pass_source(program.equations, species++, backend, emitter.layout()));
    if (!program.mean_groups.empty() && backend == acc::Backend::cuda) {
        constexpr PreludeKernel sums = BinPasses<prelude::CellTerms>::kernel;
        add(functions.sum_cells, sums.name, sums.source());
        add(functions.fill_mean_tables, MeanTaker::table_kernel.name,
            MeanTaker::table_kernel.source());
    }

    for (auto place = places.begin(); Functions::Loaded & function : loader.load(sources)) {
        **place++ = std::move(function);
    }
    return functions;
}

}  // namespace larmor
