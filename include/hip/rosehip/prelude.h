/* What hipcc puts before the first line of every HIP source, as ROCm's clang does with its runtime wrapper. */
#pragma once
#pragma clang system_header

/* One clang command may also compile C and C++ sources. */
#ifdef __HIP__

#include <hip/hip_common.h>
/* Under hipRTC clang's wrapper does not look for the version, and without one its malloc traps. */
#include <hip/hip_version.h>

/* hipcc sets this to 64 for -mwavefrontsize64, and where every --offload-arch has 64 lanes. */
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#ifndef __AMDGCN_WAVEFRONT_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif

/* The GPU that every device passes for, as gcnArchName does. It has the program's warps, and no matrix instructions. */
#ifdef __HIP_DEVICE_COMPILE__
#if __AMDGCN_WAVEFRONT_SIZE == 64
#define __gfx906__ 1
#define __GFX9__ 1
#define __amdgcn_processor__ "gfx906"
#define __AMDGCN_CUMODE__ 1
#else
#define __gfx1030__ 1
#define __GFX10__ 1
#define __amdgcn_processor__ "gfx1030"
#define __AMDGCN_CUMODE__ 0
#endif
#define __amdgcn_target_id__ __amdgcn_processor__
#define __HAS_FMAF__ 1
#define __HAS_LDEXPF__ 1
#define __HAS_FP64__ 1
#endif

/* With these, libraries would take the GPU to be unknown until run time, and keep a kernel for each. */
#undef __SPIRV
#undef __SPIRV__
#undef __SPIRV64
#undef __SPIRV64__

/* rocPRIM's own switches for leaving out inline assembly. The misspelling is its own. */
#define ROCPRIM_TARGET_UKNOWN 1
#ifndef ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS
#define ROCPRIM_THREAD_LOAD_USE_CACHE_MODIFIERS 0
#endif
#ifndef ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS
#define ROCPRIM_THREAD_STORE_USE_CACHE_MODIFIERS 0
#endif

/* Tells the device linker the width of a warp, and lets it refuse objects that disagree. */
#ifdef __HIP_DEVICE_COMPILE__
#if __AMDGCN_WAVEFRONT_SIZE == 64
extern "C" __attribute__((device, weak, used)) void __rosehip_warps_of_64() {}
#else
extern "C" __attribute__((device, weak, used)) void __rosehip_warps_of_32() {}
#endif
#endif

/*
 * clang looks these up to write a kernel's stub, even in a source that includes no header. It needs only the layout of
 * their arguments. As friends they are hidden from the program, which may declare the same names as it likes.
 */
struct __rosehip_extent {
  unsigned x, y, z;
  friend int hipLaunchKernel(const void *, __rosehip_extent, __rosehip_extent, void **, __SIZE_TYPE__, void *);
  friend int hipLaunchKernel_spt(const void *, __rosehip_extent, __rosehip_extent, void **, __SIZE_TYPE__, void *);
};

#include <hip/rosehip/c_library.h>
#include <hip/rosehip/features.h>

/* Makes clang's math header declare __fadd_rd and the other operations with a rounding mode. */
#ifndef OCML_BASIC_ROUNDED_OPERATIONS
#define OCML_BASIC_ROUNDED_OPERATIONS 1
#endif

/* clang's jn and yn recur upwards even where that loses every digit, and ignore negative orders. They are set aside. */
#ifndef __HIPCC_RTC__
#include <cmath>
#endif
#define jn __clang_jn
#define jnf __clang_jnf
#define yn __clang_yn
#define ynf __clang_ynf
#include <__clang_hip_runtime_wrapper.h>
#undef jn
#undef jnf
#undef yn
#undef ynf

#include <hip/rosehip/buffer_resources.h>
#include <hip/rosehip/math.h>

/* hipcc keeps this file precompiled, so these cost less here than in hip_runtime.h. */
#include <hip/rosehip/standard_headers.h>

#endif
