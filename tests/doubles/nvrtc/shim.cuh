// CUDA C++ for the host compiler. It follows twin.hpp, and includes nothing, to compile quickly.

#define LARMOR_TWIN 1

#define __global__
#define __device__
#define __host__
#define __constant__ const
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))

// Blocks run one at a time, so the module's zero-filled data is the block's static shared memory.
#define __shared__ static
extern "C" __attribute__((visibility("hidden"))) unsigned char __bss_start[], _end[];

namespace larmor_twin {

// Alone in the initialised data, which it pads so that shared memory is measured without a gap.
__attribute__((section(".data"), aligned(64), used)) static const Runtime* runtime[8];

template <class Arguments>
Arguments arguments_of(void (*)(Arguments));

constexpr int launch_bound(int threads = 1024, int = 0, int = 0) { return threads; }

inline unsigned lane() {
    const Runtime& r = **runtime;
    return (r.thread_index.x +
            r.block_dim.x * (r.thread_index.y + r.block_dim.y * r.thread_index.z)) %
           32;
}

template <class T>
T exchange(unsigned mask, T value, unsigned source_lane, int site) {
    static_assert(sizeof(T) <= 8);
    if (mask != 0xffffffff)
        (*runtime)->fail("the doubles only know warp operations on a full mask");
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    bits = (*runtime)->exchange(bits, source_lane, site);
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T>
T replace(T* address, T value) {
    const T old = *address;
    *address = value;
    return old;
}

}  // namespace larmor_twin

#define LARMOR_TWIN_EXPORT(name, ...)                                                         \
    using larmor_twin_arguments_##name = decltype(::larmor_twin::arguments_of(name));         \
    static_assert(sizeof(larmor_twin_arguments_##name) <= 4096,                               \
                  "a kernel's parameters may take at most 4096 bytes");                       \
    extern "C" __attribute__((                                                                \
        visibility("default"))) constexpr ::larmor_twin::Kernel larmor_twin_kernel_##name = { \
        [](const void* a) { name(*static_cast<const larmor_twin_arguments_##name*>(a)); },    \
        sizeof(larmor_twin_arguments_##name),                                                 \
        ::larmor_twin::launch_bound(__VA_ARGS__),                                             \
        ::larmor_twin::runtime,                                                               \
        __bss_start,                                                                          \
        _end};

#define threadIdx ((*::larmor_twin::runtime)->thread_index)
#define blockIdx ((*::larmor_twin::runtime)->block_index)
#define blockDim ((*::larmor_twin::runtime)->block_dim)
#define gridDim ((*::larmor_twin::runtime)->grid_dim)
constexpr int warpSize = 32;

inline void __syncthreads(int site = __builtin_LINE()) {
    (*larmor_twin::runtime)->sync_block(site);
}

// Unlike a shuffle, it may pair with a call on another line.
inline void __syncwarp(unsigned mask = 0xffffffff) { larmor_twin::exchange(mask, 0, 0, 0); }

// A source beyond the caller's group of `width` lanes gives the caller its own value.
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, int width = 32, int site = __builtin_LINE()) {
    const unsigned own = larmor_twin::lane(), source = own ^ bits;
    return larmor_twin::exchange(mask, value, source / width > own / width ? own : source, site);
}

template <class T>
T __shfl_down_sync(unsigned mask, T value, unsigned delta, int width = 32,
                   int site = __builtin_LINE()) {
    const unsigned own = larmor_twin::lane(), source = own + delta;
    return larmor_twin::exchange(mask, value, source / width > own / width ? own : source, site);
}

// A thread is never interrupted between barriers, so plain code is atomic. The overloads are
// CUDA's: it has no atomicAdd for long long.
#define LARMOR_TWIN_ATOMIC(name, T, result) \
    inline T name(T* a, T b) { return larmor_twin::replace<T>(a, result); }
#define LARMOR_TWIN_EXTREMES(T)                       \
    LARMOR_TWIN_ATOMIC(atomicMax, T, *a < b ? b : *a) \
    LARMOR_TWIN_ATOMIC(atomicMin, T, *a < b ? *a : b)
LARMOR_TWIN_ATOMIC(atomicAdd, int, *a + b)
LARMOR_TWIN_ATOMIC(atomicAdd, unsigned, *a + b)
LARMOR_TWIN_ATOMIC(atomicAdd, unsigned long long, *a + b)
LARMOR_TWIN_EXTREMES(int)
LARMOR_TWIN_EXTREMES(unsigned)
LARMOR_TWIN_EXTREMES(long long)
LARMOR_TWIN_EXTREMES(unsigned long long)

template <class T>
T __ldg(const T* address) {
    return *address;
}

// cp.async, cp.async.commit_group and cp.async.wait_group.
inline void larmor_twin_copy_async(void* shared, const void* global, int bytes) {
    (*larmor_twin::runtime)->copy_async(shared, global, bytes);
}
inline void larmor_twin_commit() { (*larmor_twin::runtime)->commit(); }
inline void larmor_twin_wait(int groups_left) { (*larmor_twin::runtime)->wait(groups_left); }
