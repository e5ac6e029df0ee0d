/* All of CUDA's runtime and device language, as other names for HIP's. */
#pragma once

#include <hip/hip_runtime.h>
#include "cuda_runtime_api.h"

#ifdef __HIP__
/* Stores with cache hints, which are advice only. */
template <class T> __ROSEHIP_DEVICE__ void __stwb(T *address, __rosehip::exactly<T> value) { *address = value; }
template <class T> __ROSEHIP_DEVICE__ void __stcg(T *address, __rosehip::exactly<T> value) { *address = value; }
template <class T> __ROSEHIP_DEVICE__ void __stcs(T *address, __rosehip::exactly<T> value) { *address = value; }

#define __ROSEHIP_DP4A(Word, Bytes)                                                                                    \
  __ROSEHIP_DEVICE__ Word __dp4a(Bytes a, Bytes b, Word sum) { return amd_mixed_dot(a, b, sum, false); }               \
  __ROSEHIP_DEVICE__ Word __dp4a(Word a, Word b, Word sum) {                                                           \
    return __dp4a(__rosehip::bit_cast<Bytes>(a), __rosehip::bit_cast<Bytes>(b), sum);                                  \
  }
__ROSEHIP_DP4A(int, char4)
__ROSEHIP_DP4A(unsigned, uchar4)
#undef __ROSEHIP_DP4A
#endif
