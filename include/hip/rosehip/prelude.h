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

/* The ROCm libraries insist on a GPU family. These are the most modest of each warp size: no matrix instructions. */
#ifdef __HIP_DEVICE_COMPILE__
#if __AMDGCN_WAVEFRONT_SIZE == 64
#define __gfx900__ 1
#define __GFX9__ 1
#else
#define __gfx1010__ 1
#define __GFX10__ 1
#endif
#endif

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

#include <hip/rosehip/c_library.h>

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

#include <hip/rosehip/math.h>

/* hipcc keeps this file precompiled, so these cost less here than in hip_runtime.h. */
#include <hip/rosehip/standard_headers.h>

#endif
