// Loads with cache hints, which are advice only, and the start of dynamic shared memory.
#pragma once

#include <hip/rosehip/primitives.h>

template <class T> __ROSEHIP_DEVICE__ T __ldg(const T *address) { return *address; }
template <class T> __ROSEHIP_DEVICE__ T __ldca(const T *address) { return *address; }
template <class T> __ROSEHIP_DEVICE__ T __ldcg(const T *address) { return *address; }
template <class T> __ROSEHIP_DEVICE__ T __ldcs(const T *address) { return *address; }

__ROSEHIP_DEVICE__ void *__get_dynamicgroupbaseptr() {
  extern __shared__ __attribute__((aligned(16))) char __rosehip_dynamic_shared[];
  return __rosehip_dynamic_shared;
}
__ROSEHIP_DEVICE__ void *__amdgcn_get_dynamicgroupbaseptr() { return __get_dynamicgroupbaseptr(); }
