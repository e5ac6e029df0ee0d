/* hip_bfloat16, the older bfloat16 class that the ROCm libraries use. C sees only its bits. */
#pragma once

#ifndef __cplusplus

typedef struct {
  unsigned short data;
} hip_bfloat16;

#else

#include <hip/hip_runtime.h>
#include <hip/rosehip/small_float.h>
#ifndef __HIPCC_RTC__
#include <ostream>
#endif

struct hip_bfloat16 {
  unsigned short data;

  enum truncate_t { truncate };

  hip_bfloat16() = default;
  __ROSEHIP_HOST_DEVICE__ explicit hip_bfloat16(float x) : data(__rosehip::bfloat16_format::narrow(x)) {}
  __ROSEHIP_HOST_DEVICE__ explicit hip_bfloat16(float x, truncate_t)
      : data(__rosehip::narrow<__rosehip::bfloat16_format>(x, __rosehip::rz)) {}
  __ROSEHIP_HOST_DEVICE__ hip_bfloat16 &operator=(const float &x) { return *this = hip_bfloat16(x); }

  static __ROSEHIP_HOST_DEVICE__ hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static __ROSEHIP_HOST_DEVICE__ hip_bfloat16 round_to_bfloat16(float x, truncate_t) {
    return hip_bfloat16(x, truncate);
  }

  __ROSEHIP_HOST_DEVICE__ float __float() const { return __rosehip::bfloat16_format::widen(data); }
  __ROSEHIP_HOST_DEVICE__ operator float() const { return __float(); }

  __ROSEHIP_SCALAR_OPERATORS(hip_bfloat16)
};

#ifndef __HIPCC_RTC__
inline std::ostream &operator<<(std::ostream &stream, const hip_bfloat16 &x) { return stream << float(x); }
#endif

namespace std {
__ROSEHIP_HOST_DEVICE__ constexpr bool isinf(hip_bfloat16 x) { return (x.data & 0x7fff) == 0x7f80; }
__ROSEHIP_HOST_DEVICE__ constexpr bool isnan(hip_bfloat16 x) { return (x.data & 0x7fff) > 0x7f80; }
__ROSEHIP_HOST_DEVICE__ constexpr bool iszero(hip_bfloat16 x) { return (x.data & 0x7fff) == 0; }
} // namespace std

#endif
