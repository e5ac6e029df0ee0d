/* What cucc puts before the first line of every CUDA source, as nvcc does. One command may also compile C and C++. */
#pragma once
#pragma clang system_header

#ifdef __HIP__
#include <cuda_runtime.h>

/* rocThrust must choose HIP before it sees CUDA's macros. */
#if __has_include(<thrust/detail/config.h>)
#include <thrust/detail/config.h>
#endif

#define __CUDACC__ 1
/* The first architecture with every atomic and warp function, so that programs do not define their own. */
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ 700
#endif
#endif
