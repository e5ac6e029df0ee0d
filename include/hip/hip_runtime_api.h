// HIP's host API. Any C or C++ compiler can include this file; link with -lrosehip.
#pragma once

// Programs test for AMD's include guard.
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>

#include <hip/amd_detail/host_defines.h>
#include <hip/api/types.h>
#include <hip/channel_descriptor.h>
#include <hip/hip_common.h>
#include <hip/hip_version.h>

#ifdef __cplusplus
#define __ROSEHIP_DEFAULT(value) = value
#else
#define __ROSEHIP_DEFAULT(value)
#endif

#pragma GCC visibility push(default)
#include <hip/api/functions.h>
#pragma GCC visibility pop

#include <hip/api/per_thread.h>

#ifdef __cplusplus
#include <hip/api/overloads.h>
#include <hip/api/overloads_6.h>
#include <hip/api/texture_reference.h>
#endif
