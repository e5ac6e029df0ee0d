// Barriers, fences and clocks.
#pragma once

#include <hip/rosehip/primitives.h>

__ROSEHIP_DEVICE__ void __syncthreads() { __rosehip_barrier(); }

// Any thread may have returned, so none can be given the job of clearing the counter: all of them do it.
__ROSEHIP_DEVICE__ int __syncthreads_count(int predicate) {
  __shared__ int count;
  __syncthreads();
  count = 0;
  __syncthreads();
  __hip_atomic_fetch_add(&count, predicate != 0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  __syncthreads();
  return count;
}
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
