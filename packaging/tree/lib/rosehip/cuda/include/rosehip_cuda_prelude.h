/* What cucc puts before the first line of every CUDA source, as nvcc does. One command may also compile C and C++. */
#pragma once
#pragma clang system_header

#ifdef __HIP__
/* The device linker's pass `meetings` reads these calls. Only functions of one kind can meet. */
namespace __rosehip {
enum class meeting { barrier, vote, match, reduction, __shfl, __shfl_up, __shfl_down, __shfl_xor };
}
extern "C" __attribute__((device, convergent)) void __rosehip_meet(unsigned long long mask, __rosehip::meeting kind);
#define __ROSEHIP_MEET(mask, kind) __rosehip_meet(mask, __rosehip::meeting::kind)

#include <cuda_runtime.h>

/* rocThrust must choose HIP before it sees CUDA's macros. */
#if __has_include(<thrust/detail/config.h>)
#include <thrust/detail/config.h>
#endif

#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ 700
/* The first architecture with every atomic and warp function, so that programs do not define their own. */
#ifdef __HIP_DEVICE_COMPILE__
#define __CUDA_ARCH__ 700
#endif
#endif
