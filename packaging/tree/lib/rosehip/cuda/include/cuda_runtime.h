/* All of CUDA's runtime and device language, as other names for HIP's. */
#pragma once

#define __CUDA_RUNTIME_H__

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

__ROSEHIP_DEVICE__ __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__ROSEHIP_DEVICE__ void __brkpt() { __builtin_debugtrap(); }
__ROSEHIP_DEVICE__ void __nanosleep(unsigned) { __builtin_amdgcn_s_sleep(1); }
__ROSEHIP_DEVICE__ unsigned __isShared(const void *address) { return __rosehip_is_shared(address); }
__ROSEHIP_DEVICE__ unsigned __isLocal(const void *address) { return __rosehip_is_private(address); }
__ROSEHIP_DEVICE__ unsigned __isGlobal(const void *address) { return !__isShared(address) && !__isLocal(address); }

#define __ROSEHIP_EXTREMES(prefix, Result, A, B)                                                                       \
  template <int = 0> __ROSEHIP_HOST_DEVICE__ Result prefix##min(A a, B b) { return (Result)a < (Result)b ? a : b; }    \
  template <int = 0> __ROSEHIP_HOST_DEVICE__ Result prefix##max(A a, B b) { return (Result)a > (Result)b ? a : b; }
__ROSEHIP_EXTREMES(u, unsigned, unsigned, unsigned)
__ROSEHIP_EXTREMES(ll, long long, long long, long long)
__ROSEHIP_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)

/* With one operand signed and the other not, CUDA compares without a sign. */
#define __ROSEHIP_MIXED(T)                                                                                             \
  __ROSEHIP_EXTREMES(, unsigned T, T, unsigned T) __ROSEHIP_EXTREMES(, unsigned T, unsigned T, T)
__ROSEHIP_MIXED(int)
__ROSEHIP_MIXED(long)
__ROSEHIP_MIXED(long long)
#undef __ROSEHIP_MIXED
#undef __ROSEHIP_EXTREMES

/* Loads and stores with cache hints, which are advice only, but for those that must pass every cache. */
template <class T> __ROSEHIP_DEVICE__ T __ldlu(const T *address) { return *address; }
template <class T> __ROSEHIP_DEVICE__ T __ldcv(const T *address) {
  __threadfence_system();
  return *address;
}
template <class T> __ROSEHIP_DEVICE__ void __stwt(T *address, __rosehip::exactly<T> value) {
  *address = value;
  __threadfence_system();
}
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
