// Barriers, fences and clocks.
#pragma once

#include <hip/rosehip/primitives.h>

__ROSEHIP_DEVICE__ void __syncthreads() { __rosehip_barrier(); }

// Any thread may have returned, so none can be given the job of clearing the total: all of them do it.
#define __ROSEHIP_OF_BLOCK(name, start)                                                                                \
  extern "C" __ROSEHIP_DEVICE__ int __ockl_wgred_##name##_i32(int value) {                                             \
    __shared__ int total;                                                                                              \
    __syncthreads();                                                                                                   \
    total = start;                                                                                                     \
    __syncthreads();                                                                                                   \
    __hip_atomic_fetch_##name(&total, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);                          \
    __syncthreads();                                                                                                   \
    return total;                                                                                                      \
  }
__ROSEHIP_OF_BLOCK(add, 0)
__ROSEHIP_OF_BLOCK(and, -1)
__ROSEHIP_OF_BLOCK(or, 0)
#undef __ROSEHIP_OF_BLOCK

__ROSEHIP_DEVICE__ int __syncthreads_count(int predicate) { return __ockl_wgred_add_i32(predicate != 0); }
__ROSEHIP_DEVICE__ int __syncthreads_and(int predicate) { return __syncthreads_count(!predicate) == 0; }
__ROSEHIP_DEVICE__ int __syncthreads_or(int predicate) { return __syncthreads_count(predicate) != 0; }

__ROSEHIP_DEVICE__ void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__ROSEHIP_DEVICE__ void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__ROSEHIP_DEVICE__ void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__ROSEHIP_DEVICE__ long long __clock64() { return __builtin_readcyclecounter(); }
__ROSEHIP_DEVICE__ long long __clock() { return __clock64(); }
__ROSEHIP_DEVICE__ long long clock64() { return __clock64(); }
__ROSEHIP_DEVICE__ long long clock() { return __clock64(); }
__ROSEHIP_DEVICE__ long long wall_clock64() { return __builtin_readsteadycounter(); }
