/* CUDA's primitives for asynchronous copies. As on sm_70, each copy is over when its call returns. */
#pragma once

#include "cuda_runtime.h"

#ifdef __HIP__
/* The last `zeros` bytes are cleared and not copied. */
__ROSEHIP_DEVICE__ void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  __builtin_memcpy(to, from, bytes - zeros);
  __builtin_memset(static_cast<char *>(to) + bytes - zeros, 0, zeros);
}
__ROSEHIP_DEVICE__ void __pipeline_commit() {}
__ROSEHIP_DEVICE__ void __pipeline_wait_prior(size_t) {}
#endif
