// What NVIDIA's compiler makes of the MHD kernels.

#include "acc/emit/ghosts.hpp"
#include "acc/emit/particles.hpp"
#include "acc/emit/ring_filter.hpp"
#include "doubles/real_nvrtc.hpp"
#include "tests/acc/cuda/mhd_kernels.hpp"

namespace larmor::acc {
namespace {

TEST_F(RealNvrtc, PlainSubstepsDoNotSpill) {
    const Program program = forced_mhd();
    for (const std::string architecture : {"sm_80", "sm_90"}) {
        const auto emitter = emitter_for(program, cuda_target(architecture));
        for (const Kernel* kernel : substeps_of(program)) {
            const std::string source = emitter->source(*kernel, emitter->plain_schedule(*kernel));
            const KernelResources used = nvrtc->compile(source, architecture).resources;
            EXPECT_EQ(used.spill_store_bytes, 0) << kernel->name << " on " << architecture;
            EXPECT_GT(used.registers, 0);
            EXPECT_LE(used.registers, 128) << kernel->name << " on " << architecture;
        }
    }
}

TEST_F(RealNvrtc, EachFamilyHasAMemberThatDoesNotSpill) {
    const Program program = forced_mhd();
    const Kernel& kernel = *substeps_of(program)[1];
    for (const std::string architecture : {"sm_80", "sm_90"}) {
        const auto emitter = emitter_for(program, cuda_target(architecture));
        for (const char* name :
             {"32x4x2-cells2-resident3", "32x8x16-march8", "16x8x32-staged-march8"}) {
            const std::string source =
                emitter->source(kernel, emitter->schedule_named(kernel, name));
            EXPECT_EQ(nvrtc->compile(source, architecture).resources.spill_store_bytes, 0)
                << name << " on " << architecture;
        }
    }
}

TEST_F(RealNvrtc, StagingBuildsInSinglePrecisionAndWithoutAsynchronousCopies) {
    const Program program = forced_mhd(Precision::float32);
    const Kernel& kernel = *substeps_of(program)[2];
    const auto emitter = emitter_for(program, cuda_target("sm_75"));
    const std::string source =
        emitter->source(kernel, emitter->schedule_named(kernel, "32x8x32-staged-march8"));
    // The forcing's six tables.
    EXPECT_EQ(nvrtc->compile(source, "sm_75").resources.shared_bytes, 6 * 64 * 4);
}

TEST_F(RealNvrtc, TheKernelsOfParticlesBuild) {
    Settings settings{.geometry = Geometry{.cells = Int3::all(32), .shear = -1}};
    settings.parameters.push_back({"dust_density", {}, {{"0.1", {}}}});
    settings.added_models = {{"dust"}};
    Model model({"mhd"}, settings);
    const Program program = lower(model.equations(), {.adaptive = true, .particles = {{}}});
    const Layout layout = emitter_for(program, cuda_target("sm_90"))->layout();
    std::vector sources{particle_pass_source(program.equations, 0, Backend::cuda, layout)};
    for (const ParticleKernel& kernel : program.particle_kernels)
        sources.push_back(particle_kernel_source(program.equations, kernel, Backend::cuda, layout));
    ASSERT_GT(sources.size(), 3);
    for (const std::string& source : sources)
        EXPECT_EQ(nvrtc->compile(source, "sm_90").resources.spill_store_bytes, 0);
}

TEST_F(RealNvrtc, TheKernelsOfAWholeShellBuild) {
    Settings settings{.geometry = Geometry{.cells = {64, 32, 64},
                                           .size = {1, std::numbers::pi, 2 * std::numbers::pi},
                                           .origin = {1, 0, 0},
                                           .periodic = {false, false, true},
                                           .coordinates = Coordinates::spherical}};
    for (const int sign : {-1, 1})
        settings.walls.push_back({{0, sign}, {}, {{.condition = Snippet{"shell_wall"}}}});
    const Program program =
        lower(Model({"rotating_shell"}, settings).equations(), {.adaptive = true});
    const auto emitter = emitter_for(program, cuda_target("sm_90"));

    std::vector sources{ring_filter_source(Backend::cuda, emitter->layout()),
                        ghost_source(program.ghost_fills[0], emitter->target(), emitter->layout())};
    const Kernel& substep = program.kernel_named("substep");
    sources.push_back(emitter->source(substep, emitter->plain_schedule(substep)));
    sources.push_back(
        emitter->source(substep, emitter->schedule_named(substep, "16x8x32-staged-march8")));
    for (const std::string& source : sources) {
        EXPECT_GT(nvrtc->compile(source, "sm_90").resources.registers, 0);
    }
}

}  // namespace
}  // namespace larmor::acc
