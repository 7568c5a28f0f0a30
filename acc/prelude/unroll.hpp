// Before a short loop of fixed length, whose arrays should become registers.
#pragma once

#ifdef __CUDACC__
#define LARMOR_UNROLL _Pragma("unroll")
#else
#define LARMOR_UNROLL _Pragma("GCC unroll 10")
#endif
