// The primitives of scalar.hpp on vectors of LARMOR_VECTOR_BYTES bytes (16, 32 or 64).
// It must come before the other files: vectors have no namespace in which a template could find
// these functions later. Builtins stand in for immintrin.h, which is slower to parse than a kernel.
#pragma once

#include "acc/prelude/scalar.hpp"

#ifndef LARMOR_VECTOR_BYTES
#define LARMOR_VECTOR_BYTES 16
#endif

#if LARMOR_VECTOR_BYTES == 64 && defined(__AVX512F__)
#define LARMOR_AVX512
#elif LARMOR_VECTOR_BYTES <= 32 && defined(__AVX__)
#define LARMOR_AVX
#elif LARMOR_VECTOR_BYTES == 16 && defined(__SSE2__)
#define LARMOR_SSE2
#elif LARMOR_VECTOR_BYTES == 16 && defined(__aarch64__)
#define LARMOR_NEON
#include <arm_neon.h>
#endif

namespace larmor::prelude {

template <class T>
struct VectorOf {
    typedef T Type  // NOLINT(modernize-use-using): GCC drops the attribute from a dependent alias
        __attribute__((vector_size(LARMOR_VECTOR_BYTES)));
};
template <class T>
using Vector = typename VectorOf<T>::Type;
template <class T>
using Mask = decltype(Vector<T>{} < Vector<T>{});
template <class T>
constexpr int lanes = LARMOR_VECTOR_BYTES / sizeof(T);

using Floats = Vector<float>;
using Doubles = Vector<double>;

template <>
struct Shape<Floats> {
    using Element = float;
    using Double = Doubles;
};
template <>
struct Shape<Doubles> {
    using Element = double;
    using Double = Doubles;
};

// Unlike memcpy, an access of this type cannot alias pointers and counters.
template <class T>
struct Unaligned {
    typedef T Type  // NOLINT(modernize-use-using)
        __attribute__((vector_size(LARMOR_VECTOR_BYTES), aligned(sizeof(T))));
};

template <class T>
LARMOR_FN Vector<T> load(const T* from) {
    return *reinterpret_cast<const typename Unaligned<T>::Type*>(from);
}

template <class T>
LARMOR_FN void store(T* to, Vector<T> value) {
    *reinterpret_cast<typename Unaligned<T>::Type*>(to) = value;
}

template <class T>
LARMOR_FN Vector<T> splat(T value) {
    return value - Vector<T>{};
}

template <class T>
LARMOR_FN Vector<T> lane_numbers() {
    static constexpr T numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

LARMOR_FN Vector<u64> to_bits(Doubles x) { return __builtin_bit_cast(Vector<u64>, x); }
LARMOR_FN Vector<u32> to_bits(Floats x) { return __builtin_bit_cast(Vector<u32>, x); }
LARMOR_FN Doubles from_bits(Vector<u64> bits) { return __builtin_bit_cast(Doubles, bits); }
LARMOR_FN Floats from_bits(Vector<u32> bits) { return __builtin_bit_cast(Floats, bits); }

LARMOR_FN Doubles abs(Doubles x) { return from_bits(to_bits(x) & ~to_bits(-0.0)); }
LARMOR_FN Floats abs(Floats x) { return from_bits(to_bits(x) & ~to_bits(-0.0F)); }

LARMOR_FN Mask<double> logical_not(Mask<double> mask) { return ~mask; }
LARMOR_FN Mask<float> logical_not(Mask<float> mask) { return ~mask; }

LARMOR_FN bool any(Mask<float> mask) {
#if defined(LARMOR_AVX512)
    return __builtin_ia32_cmpd512_mask(mask, Mask<float>{}, /* not equal */ 4, 0xffff) != 0;
#elif defined(LARMOR_AVX) && LARMOR_VECTOR_BYTES == 32
    return __builtin_ia32_movmskps256(__builtin_bit_cast(Floats, mask)) != 0;
#else
    const auto words = __builtin_bit_cast(Vector<u64>, mask);
    u64 merged = 0;
    for (int i = 0; i < lanes<u64>; ++i) merged |= words[i];
    return merged != 0;
#endif
}
LARMOR_FN bool any(Mask<double> mask) { return any(__builtin_bit_cast(Mask<float>, mask)); }

// Defines a primitive for both precisions, from an expression for each.
#define LARMOR_FMA(doubles, floats)                                            \
    LARMOR_FN Doubles fma(Doubles a, Doubles b, Doubles c) { return doubles; } \
    LARMOR_FN Floats fma(Floats a, Floats b, Floats c) { return floats; }
#define LARMOR_UNARY(name, doubles, floats)               \
    LARMOR_FN Doubles name(Doubles x) { return doubles; } \
    LARMOR_FN Floats name(Floats x) { return floats; }
// The builtins for these instructions differ between compilers and their versions.
#define LARMOR_X86(name, doubles, floats, registers)              \
    LARMOR_FN Doubles name(Doubles x) {                           \
        asm(doubles " %1, %0" : "=" registers(x) : registers(x)); \
        return x;                                                 \
    }                                                             \
    LARMOR_FN Floats name(Floats x) {                             \
        asm(floats " %1, %0" : "=" registers(x) : registers(x));  \
        return x;                                                 \
    }
#define LARMOR_X86_BINARY(name, stem, registers)                                   \
    LARMOR_FN Doubles name(Doubles a, Doubles b) {                                 \
        asm(stem "pd %2, %1, %0" : "=" registers(a) : registers(a), registers(b)); \
        return a;                                                                  \
    }                                                                              \
    LARMOR_FN Floats name(Floats a, Floats b) {                                    \
        asm(stem "ps %2, %1, %0" : "=" registers(a) : registers(a), registers(b)); \
        return a;                                                                  \
    }

// For processors that lack an instruction.
template <class Function, class V, class... Rest>
LARMOR_FN V by_lane(Function function, V x, Rest... rest) {
    for (int i = 0; i < lane_count<V>; ++i) x[i] = function(x[i], rest[i]...);
    return x;
}
#define LARMOR_BY_LANE(name, ...) by_lane([](auto... x_i) { return name(x_i...); }, __VA_ARGS__)

#if __has_builtin(__builtin_elementwise_fma)
LARMOR_FMA(__builtin_elementwise_fma(a, b, c), __builtin_elementwise_fma(a, b, c))
#elif defined(LARMOR_AVX512)
LARMOR_FMA(__builtin_ia32_vfmaddpd512_mask(a, b, c, -1, /* current rounding */ 4),
           __builtin_ia32_vfmaddps512_mask(a, b, c, -1, 4))
#elif defined(__FMA__) && LARMOR_VECTOR_BYTES == 32
LARMOR_FMA(__builtin_ia32_vfmaddpd256(a, b, c), __builtin_ia32_vfmaddps256(a, b, c))
#elif defined(__FMA__) && LARMOR_VECTOR_BYTES == 16
LARMOR_FMA(__builtin_ia32_vfmaddpd(a, b, c), __builtin_ia32_vfmaddps(a, b, c))
#elif defined(LARMOR_NEON)
LARMOR_FMA(vfmaq_f64(c, a, b), vfmaq_f32(c, a, b))
#else
LARMOR_FMA(LARMOR_BY_LANE(fma, a, b, c), LARMOR_BY_LANE(fma, a, b, c))
#endif

#if defined(LARMOR_AVX512)
LARMOR_X86(sqrt, "vsqrtpd", "vsqrtps", "v")
#elif defined(LARMOR_AVX)
LARMOR_X86(sqrt, "vsqrtpd", "vsqrtps", "x")
#elif defined(LARMOR_SSE2)
LARMOR_X86(sqrt, "sqrtpd", "sqrtps", "x")
#elif defined(LARMOR_NEON)
LARMOR_UNARY(sqrt, vsqrtq_f64(x), vsqrtq_f32(x))
#else
LARMOR_UNARY(sqrt, LARMOR_BY_LANE(sqrt, x), LARMOR_BY_LANE(sqrt, x))
#endif

#if defined(LARMOR_AVX512)
LARMOR_X86(floor, "vrndscalepd $9,", "vrndscaleps $9,", "v")
#elif defined(LARMOR_AVX)
LARMOR_X86(floor, "vroundpd $9,", "vroundps $9,", "x")
#elif defined(LARMOR_NEON)
LARMOR_UNARY(floor, vrndmq_f64(x), vrndmq_f32(x))
#else
LARMOR_UNARY(floor, LARMOR_BY_LANE(floor, x), LARMOR_BY_LANE(floor, x))
#endif

// Without these GCC compares and blends.
#if defined(LARMOR_AVX512)
LARMOR_X86_BINARY(lesser, "vmin", "v")
LARMOR_X86_BINARY(greater, "vmax", "v")
#elif defined(LARMOR_AVX)
LARMOR_X86_BINARY(lesser, "vmin", "x")
LARMOR_X86_BINARY(greater, "vmax", "x")
#endif

LARMOR_UNARY(ceil, -floor(-x), -floor(-x))

#undef LARMOR_FMA
#undef LARMOR_UNARY
#undef LARMOR_X86
#undef LARMOR_X86_BINARY
#undef LARMOR_BY_LANE

template <class Function, class... Rest>
LARMOR_FN Doubles in_double(Function function, Doubles x, Rest... rest) {
    return function(x, rest...);
}

using HalfFloats = float __attribute__((vector_size(LARMOR_VECTOR_BYTES / 2)));
struct Halves {
    HalfFloats half[2];
};

LARMOR_FN Doubles widen(Floats x, int half) {
    return __builtin_convertvector(__builtin_bit_cast(Halves, x).half[half], Doubles);
}

template <class Function, class... Rest>
LARMOR_FN Floats in_double(Function function, Floats x, Rest... rest) {
    const Doubles low = function(widen(x, 0), widen(rest, 0)...);
    const Doubles high = function(widen(x, 1), widen(rest, 1)...);
    const Halves halves{
        {__builtin_convertvector(low, HalfFloats), __builtin_convertvector(high, HalfFloats)}};
    return __builtin_bit_cast(Floats, halves);
}

}  // namespace larmor::prelude
