// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include <hip/hip_vector_types.h>
#include <hip/rosehip/primitives.h>

// Properties make `threadIdx.x` a plain unsigned value, as printf and template deduction need.
#define __ROSEHIP_AXIS(name, primitive, axis)                                                                          \
  __declspec(property(get = __get_##name)) unsigned name;                                                              \
  static __ROSEHIP_DEVICE__ unsigned __get_##name() { return primitive(axis); }

#define __ROSEHIP_INDEX(name, primitive)                                                                               \
  struct __hip_builtin_##name##_t {                                                                                    \
    __ROSEHIP_AXIS(x, primitive, 0)                                                                                    \
    __ROSEHIP_AXIS(y, primitive, 1)                                                                                    \
    __ROSEHIP_AXIS(z, primitive, 2)                                                                                    \
    __ROSEHIP_DEVICE__ operator dim3() const { return dim3(x, y, z); }                                                 \
    __ROSEHIP_DEVICE__ operator uint3() const { return uint3(x, y, z); }                                               \
  };                                                                                                                   \
  static constexpr __hip_builtin_##name##_t name{};

__ROSEHIP_INDEX(threadIdx, __rosehip_thread_index)
__ROSEHIP_INDEX(blockIdx, __rosehip_block_index)
__ROSEHIP_INDEX(blockDim, __rosehip_block_size)
__ROSEHIP_INDEX(gridDim, __rosehip_grid_size)

#undef __ROSEHIP_INDEX
#undef __ROSEHIP_AXIS

static constexpr int warpSize = __AMDGCN_WAVEFRONT_SIZE;

#define hipThreadIdx_x (__rosehip_thread_index(0))
#define hipThreadIdx_y (__rosehip_thread_index(1))
#define hipThreadIdx_z (__rosehip_thread_index(2))
#define hipBlockIdx_x (__rosehip_block_index(0))
#define hipBlockIdx_y (__rosehip_block_index(1))
#define hipBlockIdx_z (__rosehip_block_index(2))
#define hipBlockDim_x (__rosehip_block_size(0))
#define hipBlockDim_y (__rosehip_block_size(1))
#define hipBlockDim_z (__rosehip_block_size(2))
#define hipGridDim_x (__rosehip_grid_size(0))
#define hipGridDim_y (__rosehip_grid_size(1))
#define hipGridDim_z (__rosehip_grid_size(2))
