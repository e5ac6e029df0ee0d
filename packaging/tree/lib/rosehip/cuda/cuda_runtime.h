/* All of CUDA's runtime and device language, as other names for HIP's. */
#pragma once

#include <hip/hip_runtime.h>
#include "cuda_runtime_api.h"

#ifdef __HIP__
/* HIP lacks these overloads, so its programs may take the plain functions' addresses. */
template <typename... T> inline hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, void (*kernel)(T...)) {
  return hipFuncGetAttributes(attributes, (const void *)kernel);
}

template <typename... T>
inline hipError_t hipFuncSetAttribute(void (*kernel)(T...), hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void *)kernel, attribute, value);
}

template <typename... T> inline hipError_t hipFuncSetCacheConfig(void (*kernel)(T...), hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void *)kernel, config);
}

template <typename... T>
inline hipError_t hipLaunchKernel(void (*kernel)(T...), dim3 grid, dim3 block, void **arguments, size_t sharedBytes = 0,
                                  hipStream_t stream = 0) {
  return hipLaunchKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}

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
