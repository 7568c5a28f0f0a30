// What kernels may use on a GPU. A real one runs these too, which keeps the doubles honest.

#include <bit>

#include "doubles/real_nvrtc.hpp"
#include "platform.hpp"

namespace larmor {
namespace {

constexpr const char* block_kernels = R"(
namespace kernels {

__device__ __forceinline__ int thread_number() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

template <class T>
__device__ T from_mirror_thread(T value) {
    __shared__ T tile[96];
    tile[thread_number()] = value;
    __syncthreads();
    return tile[95 - thread_number()];
}

extern "C" __global__ void __launch_bounds__(3 * (32), 2)
reverse(const __grid_constant__ Arguments a) {
    const int i = 96 * blockIdx.x + thread_number();
    a.out[i] = from_mirror_thread(__ldg(a.in + i));
}

extern "C" __global__ void reduce(const Arguments a) {
    const double own = a.in[blockIdx.x * blockDim.x * blockDim.y + thread_number()];
    unsigned long long sum = own;
    float largest = own;
    for (int distance = 16; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance);
        const float other = __shfl_xor_sync(0xffffffff, largest, distance);
        largest = other > largest ? other : largest;
    }
    __syncwarp();
    if (thread_number() % 32 == 0) atomicAdd(reinterpret_cast<unsigned long long*>(a.out), sum);
    if (thread_number() % 32 == 7) atomicMax(reinterpret_cast<long long*>(a.out) + 1, largest);
}

}  // namespace kernels
)";

constexpr const char* dynamic_shared_kernel = R"(
// Threads beyond a.mode return before the barrier.
extern "C" __global__ void rotate_far(const Arguments a) {
    extern __shared__ __align__(16) unsigned char shared_memory[];
    double* const tile = reinterpret_cast<double*>(shared_memory) + static_cast<int>(a.value);
    if (threadIdx.x >= a.mode) return;
    tile[threadIdx.x] = a.in[threadIdx.x];
    __syncthreads();
    a.out[threadIdx.x] = tile[(threadIdx.x + 1) % a.mode];
})";

class CudaKernels : public OnPlatform {
protected:
    void expect_refusal(const std::string& name, const acc::LaunchShape& shape,
                        const std::string& cause) {
        const auto function =
            rig->load(name == "rotate_far" ? dynamic_shared_kernel : block_kernels, name);
        EXPECT_THAT([&] { rig->launch(*function, shape, {}); },
                    fails_with("can't launch kernel '" + name + "': " + cause));
    }
};

TEST_P(CudaKernels, ShareStaticMemoryAcrossABarrier) {
    const auto function = rig->load(block_kernels, "reverse");
    const Buffer in = rig->upload(ramp(192));
    const Buffer out = rig->array(192);
    rig->launch(*function, {.blocks = {2, 1, 1}, .threads = {8, 4, 3}}, {out.get(), in.get()});
    std::vector<double> expected = ramp(96, 95, -1);
    for (const double value : ramp(96, 191, -1)) expected.push_back(value);
    EXPECT_EQ(rig->download(out, 192), expected);
}

TEST_P(CudaKernels, UseAllTheSharedMemoryOfTheTarget) {
    const auto function = rig->load(dynamic_shared_kernel, "rotate_far");
    const std::int64_t bytes = rig->device().target().shared_bytes;
    const std::int64_t last_fifty = bytes / 8 - 50;
    const Buffer in = rig->upload(ramp(50));
    const Buffer out = rig->array(50);
    rig->launch(*function, {.threads = {128, 1, 1}, .shared_bytes = bytes},
                {out.get(), in.get(), static_cast<double>(last_fifty), 50});
    std::vector<double> expected = ramp(50, 1);
    expected.back() = 0;
    EXPECT_GT(bytes, 48 << 10);
    EXPECT_EQ(rig->download(out, 50), expected);
}

TEST_P(CudaKernels, ReduceWithShufflesAndAtomics) {
    const auto function = rig->load(block_kernels, "reduce");
    const Buffer in = rig->upload(ramp(3072, 1));
    const Buffer out = rig->upload({0, 0});
    rig->launch(*function, {.blocks = {3, 1, 1}, .threads = {16, 64, 1}}, {out.get(), in.get()});
    const std::vector<double> results = rig->download(out, 2);
    EXPECT_EQ(std::bit_cast<std::int64_t>(results[0]), 3072 * 3073 / 2);
    EXPECT_EQ(std::bit_cast<std::int64_t>(results[1]), 3072);
}

TEST_P(CudaKernels, AShapeBeyondALimitIsRefusedByName) {
    expect_refusal("reverse", {.threads = {97, 1, 1}}, "too many threads: a block has 97");
    expect_refusal("reduce", {.threads = {64, 32, 1}}, "too many threads: a block has 2048");
    expect_refusal("reduce", {.threads = {1, 1, 65}}, "65 threads along z");
    expect_refusal("reduce", {.blocks = {1, 65536, 1}}, "65536 blocks along y");
    expect_refusal("reduce", {.blocks = {(std::int64_t{1} << 32) + 1, 1, 1}},
                   "4294967297 blocks along x");
    const std::int64_t most = rig->device().target().shared_bytes;
    expect_refusal("rotate_far", {.shared_bytes = most + 1},
                   std::to_string(most + 1) + " bytes of shared memory");
}

INSTANTIATE_TEST_SUITE_P(Cuda, CudaKernels, testing::ValuesIn(cuda_platforms()),
                         testing::PrintToStringParamName());

TEST_F(RealNvrtc, AcceptsTheKernelsThatTheDoublesRun) {
    const acc::Cubin cubin = nvrtc->compile(
        std::string(test_arguments_source) + block_kernels + dynamic_shared_kernel, "sm_90");
    EXPECT_GE(cubin.resources.shared_bytes, 96 * 8);
}

}  // namespace
}  // namespace larmor
