// What NVIDIA's compiler makes of the MHD kernels.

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

}  // namespace
}  // namespace larmor::acc
