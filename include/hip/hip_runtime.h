/* All of HIP: the host API and, under hipcc, the device language. */
#pragma once

/* Programs test for AMD's include guard. */
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H

#include <hip/amd_detail/host_defines.h>

#include <hip/rosehip/standard_headers.h>
/* Not with the others, since each inclusion reads NDEBUG anew. */
#include <assert.h>

#ifdef NDEBUG
#define __hip_assert(condition)
#else
#define __hip_assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hip_vector_types.h>
#include <hip/library_types.h>

#if defined(__clang__) && defined(__HIP__)
#include <hip/rosehip/launch.h>
#include <hip/rosehip/indices.h>
#include <hip/rosehip/synchronization.h>
#include <hip/rosehip/warp.h>
#include <hip/rosehip/atomics.h>
#include <hip/rosehip/memory.h>
#include <hip/rosehip/integer.h>
#include <hip/rosehip/conversions.h>
#include <hip/rosehip/textures.h>
#include <hip/rosehip/surfaces.h>
#include <hip/rosehip/device_library.h>
#endif
