// Floats of four bits, E2M1, singly and in twos and fours. They are for storage, and the largest is 6.
#pragma once

#include <hip/rosehip/microscaling.h>

enum __hip_fp4_interpretation_t { __HIP_E2M1 = 0 };

typedef unsigned char __hip_fp4_storage_t;
typedef unsigned char __hip_fp4x2_storage_t;
typedef unsigned short __hip_fp4x4_storage_t;

namespace __rosehip {
__ROSEHIP_HOST_DEVICE__ tiny_format format_of(__hip_fp4_interpretation_t) { return {2, 1}; }
} // namespace __rosehip

__ROSEHIP_TINY_FUNCTIONS(fp4)
__ROSEHIP_TINY_CLASSES(fp4, 2, 1)
