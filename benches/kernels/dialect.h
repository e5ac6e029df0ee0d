// The few words in which a kernel's HIP and OpenCL C texts differ. Each side gets what its programmers would write.
#pragma once

#ifdef __OPENCL_C_VERSION__

#define KERNEL kernel void
#define WARP_KERNEL __attribute__((intel_reqd_sub_group_size(32))) kernel void
#define GLOBAL global
#define SHARED local
#define FUNCTION static inline

#define AXIS_x 0
#define AXIS_y 1
#define global_id(axis) ((int)get_global_id(AXIS_##axis))
#define global_size(axis) ((int)get_global_size(AXIS_##axis))
#define thread_id(axis) ((int)get_local_id(AXIS_##axis))
#define block_id(axis) ((int)get_group_id(AXIS_##axis))
#define block_size(axis) ((int)get_local_size(AXIS_##axis))

#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define __shfl_xor(value, mask) sub_group_shuffle_xor(value, mask)
#define __shfl(value, lane) sub_group_shuffle(value, lane)
#define atomicAdd atomic_add
#define cosf cos
#define expf exp
#define fabsf fabs
#define fmaxf fmax
#define logf log
#define rsqrtf rsqrt
#define sinf sin
#define sqrtf sqrt
#define tanhf tanh

#define load_half(halves, at) vload_half(at, (global const half *)(halves))
#define store_half(value, halves, at) vstore_half(value, at, (global half *)(halves))
FUNCTION int dot_bytes(int a, int b, int sum) {
  int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + products.x + products.y + products.z + products.w;
}

#else

#define KERNEL __global__ void
#define WARP_KERNEL __global__ void
#define GLOBAL
#define SHARED __shared__
#define FUNCTION __host__ __device__ inline

#define global_id(axis) ((int)(blockIdx.axis * blockDim.axis + threadIdx.axis))
#define global_size(axis) ((int)(gridDim.axis * blockDim.axis))
#define thread_id(axis) ((int)threadIdx.axis)
#define block_id(axis) ((int)blockIdx.axis)
#define block_size(axis) ((int)blockDim.axis)

#define load_half(halves, at) (float)((const _Float16 *)(halves))[at]
#define store_half(value, halves, at) (((_Float16 *)(halves))[at] = (value))
#define dot_bytes(a, b, sum) __builtin_amdgcn_sdot4(a, b, sum, false)

#endif
