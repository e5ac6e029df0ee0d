/* HIP's function and variable qualifiers. They mean nothing to a host compiler. rocPRIM includes this file by name. */
#pragma once

/* rocThrust undefines __host__ and __device__ unless it sees this, and expects this file to define them again. */
#define HIP_INCLUDE_HIP_AMD_DETAIL_HOST_DEFINES_H

#if defined(__clang__) && defined(__HIP__)

#include <hip/rosehip/prelude.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))

/* clang knows __noinline__ as a keyword, and libstdc++ uses it inside __attribute__, so it is not a macro. */
#define __forceinline__ inline __attribute__((always_inline))

#define __ROSEHIP_BOUNDS_1(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#define __ROSEHIP_BOUNDS_2(threads, warps)                                                                             \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(warps)))
#define __ROSEHIP_THIRD(first, second, third, ...) third
#define __launch_bounds__(...) __ROSEHIP_THIRD(__VA_ARGS__, __ROSEHIP_BOUNDS_2, __ROSEHIP_BOUNDS_1, )(__VA_ARGS__)

#define __ROSEHIP_DEVICE__ __device__ __forceinline__
#define __ROSEHIP_HOST_DEVICE__ __host__ __device__ __forceinline__

#else

#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)

#ifdef __cplusplus
#define __ROSEHIP_HOST_DEVICE__ inline
#else
#define __ROSEHIP_HOST_DEVICE__ static __inline__
#endif

#endif

typedef unsigned char __hip_uint8_t;
typedef unsigned short __hip_uint16_t;
typedef unsigned __hip_uint32_t;
typedef unsigned long long __hip_uint64_t;
typedef signed char __hip_int8_t;
typedef short __hip_int16_t;
typedef int __hip_int32_t;
typedef long long __hip_int64_t;

#ifndef __align__
#define __align__(bytes) __attribute__((aligned(bytes)))
#endif
