#include "acc/toolchain/nvrtc.hpp"

#include <gmock/gmock.h>

#include "doubles/real_nvrtc.hpp"
#include "support/fails_with.hpp"
#include "support/paths.hpp"
#include "support/scoped_env.hpp"
#include "support/temp_folder.hpp"

namespace larmor::acc {
namespace {

constexpr const char* mirror_source = R"(
extern "C" __global__ void mirror(double* const values) {
    __shared__ double tile[256];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[255 - threadIdx.x];
})";

// Two blocks of 1024 threads leave 32 registers a thread, and this keeps 40 doubles live.
constexpr const char* spilling_source = R"(
extern "C" __global__ void __launch_bounds__(1024, 2) spill(volatile double* values) {
    double held[40];
#pragma unroll
    for (int i = 0; i < 40; ++i) held[i] = values[i];
#pragma unroll
    for (int i = 0; i < 40; ++i) values[i] = held[39 - i];
})";

TEST(PtxasLog, GivesTheLargestOfEachFigure) {
    const KernelResources found = parse_ptxas_log(
        "ptxas info    : Function properties for first\n"
        "    24 bytes stack frame, 16 bytes spill stores, 20 bytes spill loads\n"
        "ptxas info    : Used 80 registers, used 1 barriers, 2048 bytes smem, 360 bytes cmem[0]\n"
        "    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 128 registers\n");
    EXPECT_THAT(found, testing::FieldsAre(128, 24, 16, 2048));
}

TEST_F(RealNvrtc, BuildsACubinAndReportsItsResources) {
    for (const char* architecture : {"sm_80", "sm_90"}) {
        const Cubin cubin = nvrtc->compile(mirror_source, architecture);
        EXPECT_TRUE(cubin.bytes.starts_with("\177ELF"));
        EXPECT_THAT(cubin.resources, testing::FieldsAre(testing::Gt(0), 0, 0, 256 * 8));
    }
    const KernelResources spilling = nvrtc->compile(spilling_source, "sm_90").resources;
    EXPECT_LE(spilling.registers, 32);
    EXPECT_GE(spilling.spill_store_bytes, 40 * 8 - 32 * 4);
}

TEST_F(RealNvrtc, FailuresNameTheirCause) {
    EXPECT_THAT([&] { nvrtc->compile("int x = misspelt;", "sm_90"); }, fails_with("misspelt"));
    EXPECT_THAT([&] { nvrtc->compile("", "sm_11"); }, fails_with("can't compile for sm_11"));
}

TEST_F(RealNvrtc, WorksBesideTheDouble) {
    const Nvrtc twin(doubles_dir());
    EXPECT_FALSE(twin.compile(mirror_source, "sm_90").bytes.starts_with("\177ELF"));
    EXPECT_NE(twin.identity("sm_90"), nvrtc->identity("sm_90"));
    EXPECT_EQ(Nvrtc(std::nullopt).path(), nvrtc->path());
}

TEST(NvrtcSearch, PrefersAReleaseThatTheDriverCanRun) {
    const TempFolder folder;
    const auto install = [&](const std::string& file) {
        std::filesystem::copy_file(doubles_dir() / "libnvrtc.so.13", folder.write(file, ""),
                                   std::filesystem::copy_options::overwrite_existing);
        return std::filesystem::canonical(folder / file);
    };
    const auto newer = install("toolkit/lib64/libnvrtc.so.13");
    const auto older = install("conda/lib/libnvrtc.so.12");
    const ScopedEnv home("CUDA_HOME", folder / "toolkit");
    const ScopedEnv no_path("CUDA_PATH", std::nullopt);
    const ScopedEnv conda("CONDA_PREFIX", folder / "conda");
    EXPECT_EQ(Nvrtc(std::nullopt, 13).path(), newer);
    EXPECT_EQ(Nvrtc(std::nullopt, 12).path(), older);
}

TEST(NvrtcSearch, AFolderGivenIsTheOnlyOneTried) {
    const TempFolder folder;
    EXPECT_THAT([&] { Nvrtc{folder.path()}; }, fails_with("is in " + folder.path().string()));
    folder.write("libnvrtc.so.12", "broken");
    EXPECT_THAT([&] { Nvrtc{folder.path()}; }, fails_with("libnvrtc.so.12: file too short"));
}

}  // namespace
}  // namespace larmor::acc
