// The functions of AMD's device library that its headers declare, and that programs have come to call.
#pragma once

#include <hip/rosehip/atomics.h>
#include <hip/rosehip/indices.h>

extern "C" {

__device__ unsigned __ockl_lane_u32(), __ockl_activelane_u32();
__device__ bool __ockl_wfany_i32(int), __ockl_wfall_i32(int);
__device__ unsigned long long __ockl_steadyctr_u64();

__device__ unsigned char __ockl_clz_u8(unsigned char);
__device__ unsigned short __ockl_clz_u16(unsigned short);
__device__ unsigned __ockl_clz_u32(unsigned);
__device__ unsigned long long __ockl_clz_u64(unsigned long long);

__device__ int __ockl_mul24_i32(int, int), __ockl_mul_hi_i32(int, int);
__device__ unsigned __ockl_mul24_u32(unsigned, unsigned), __ockl_mul_hi_u32(unsigned, unsigned);
__device__ unsigned __ockl_sadd_u32(unsigned, unsigned, unsigned);

#define __ROSEHIP_OF_NUMBERS(suffix, T)                                                                                \
  __device__ T __ockl_wfred_add_##suffix(T), __ockl_wfred_min_##suffix(T), __ockl_wfred_max_##suffix(T);
#define __ROSEHIP_OF_INTEGERS(suffix, T)                                                                               \
  __ROSEHIP_OF_NUMBERS(suffix, T)                                                                                      \
  __device__ T __ockl_wfred_and_##suffix(T), __ockl_wfred_or_##suffix(T), __ockl_wfred_xor_##suffix(T);
__ROSEHIP_OF_INTEGERS(i32, int)
__ROSEHIP_OF_INTEGERS(u32, unsigned)
__ROSEHIP_OF_INTEGERS(i64, long long)
__ROSEHIP_OF_INTEGERS(u64, unsigned long long)
__ROSEHIP_OF_NUMBERS(f32, float)
__ROSEHIP_OF_NUMBERS(f64, double)
#undef __ROSEHIP_OF_INTEGERS
#undef __ROSEHIP_OF_NUMBERS

#define __ROSEHIP_BY_AXIS(name, index, beyond)                                                                         \
  __ROSEHIP_DEVICE__ __SIZE_TYPE__ __ockl_get_##name(unsigned axis) {                                                  \
    return axis == 0 ? index.x : axis == 1 ? index.y : axis == 2 ? index.z : beyond;                                   \
  }
__ROSEHIP_BY_AXIS(local_id, threadIdx, 0)
__ROSEHIP_BY_AXIS(group_id, blockIdx, 0)
__ROSEHIP_BY_AXIS(local_size, blockDim, 1)
__ROSEHIP_BY_AXIS(num_groups, gridDim, 1)
#undef __ROSEHIP_BY_AXIS

__ROSEHIP_DEVICE__ void __ockl_atomic_add_noret_f32(float *address, float value) { atomicAdd(address, value); }

} // extern "C"

__attribute__((device, unavailable("a block is not tied to one compute unit"))) unsigned __smid();
