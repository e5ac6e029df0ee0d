// Floats of six bits, a byte to each, singly and in twos and fours. E2M3's largest is 7.5, and E3M2's is 28.
#pragma once

#include <hip/rosehip/microscaling.h>

enum __hip_fp6_interpretation_t { __HIP_E3M2 = 0, __HIP_E2M3 = 1 };

typedef unsigned char __hip_fp6_storage_t;
typedef unsigned short __hip_fp6x2_storage_t;
typedef unsigned __hip_fp6x4_storage_t;

namespace __rosehip {
__ROSEHIP_HOST_DEVICE__ tiny_format format_of(__hip_fp6_interpretation_t format) {
  return format == __HIP_E2M3 ? tiny_format{2, 3} : tiny_format{3, 2};
}
} // namespace __rosehip

__ROSEHIP_TINY_FUNCTIONS(fp6)
__ROSEHIP_TINY_CLASSES(fp6, 2, 3)
__ROSEHIP_TINY_CLASSES(fp6, 3, 2)
