#include "analysis/histogram.hpp"
#include "doubles/real_nvrtc.hpp"
#include "engine/resources/mean_taker.hpp"
#include "spectral/mode_solver.hpp"
#include "spectral/sheet_copier.hpp"
#include "spectral/twister.hpp"
#include "sums/exact_sums.hpp"

namespace larmor {
namespace {

using AnalysisKernels = RealNvrtc;

// With 64 registers, four blocks fit on a multiprocessor.
TEST_F(AnalysisKernels, CompileWithoutLocalMemory) {
    for (const PreludeKernel& kernel : {SheetCopier::kernel, BinPasses<prelude::CellTerms>::kernel,
                                        BinPasses<prelude::ShellTerms>::kernel, Histograms::kernel,
                                        Twister::kernel, MeanTaker::table_kernel}) {
        const acc::KernelResources used = nvrtc->compile(kernel.source(), "sm_90").resources;
        EXPECT_EQ(used.stack_bytes, 0) << kernel.name;
        EXPECT_LE(used.registers, 64) << kernel.name;
    }
}

TEST_F(AnalysisKernels, ThoseOfSolvesAndIncrementsCompile) {
    for (const PreludeKernel& kernel : {ModeSolver::periodic_kernel, ModeSolver::wall_kernel,
                                        BinPasses<prelude::IncrementTerms>::kernel})
        EXPECT_GT(nvrtc->compile(kernel.source(), "sm_90").resources.registers, 0) << kernel.name;
}

}  // namespace
}  // namespace larmor
