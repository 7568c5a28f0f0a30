// The inline PTX of the CUDA kernels, each piece beside its twin for the test doubles.
#pragma once

#include "acc/prelude/scalar.hpp"

namespace larmor::prelude {

constexpr int chunk_bytes = 16;  // the only size of asynchronous copy that can bypass L1

#ifdef LARMOR_TWIN

template <class Real>
LARMOR_FN void store_if(bool wanted, Real* to, Real value) {
    if (wanted) *to = value;
}

LARMOR_FN void start_chunk(void* shared, const void* global) {
    larmor_twin_copy_async(shared, global, chunk_bytes);
}

LARMOR_FN void await_chunks() {
    larmor_twin_commit();
    larmor_twin_wait(0);
}

#else

// Given a branch, the compiler would move the value's arithmetic into it, far from its loads.
LARMOR_FN void store_if(bool wanted, double* to, double value) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.f64 [%1], %2; }" ::"r"(
                     static_cast<u32>(wanted)),
                 "l"(to), "d"(value)
                 : "memory");
}

LARMOR_FN void store_if(bool wanted, float* to, float value) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.f32 [%1], %2; }" ::"r"(
                     static_cast<u32>(wanted)),
                 "l"(to), "f"(value)
                 : "memory");
}

// Before sm_80 the copy goes through registers, and is over at once.
LARMOR_FN void start_chunk(void* shared, const void* global) {
#if __CUDA_ARCH__ >= 800
    const auto address = static_cast<u32>(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global)
                 : "memory");
#else
    *static_cast<int4*>(shared) = __ldg(static_cast<const int4*>(global));
#endif
}

// Waits for the calling thread's chunks. The others see them after a barrier.
LARMOR_FN void await_chunks() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

#endif

}  // namespace larmor::prelude
