// bfloat16 with CUDA's interface: __hip_bfloat16 and the pair __hip_bfloat162. Every operation rounds its result.
#pragma once

#include <hip/hip_common.h>
#include <hip/rosehip/small_float.h>

struct __hip_bfloat16_raw {
  unsigned short x;
};

struct alignas(4) __hip_bfloat162_raw {
  unsigned short x, y;
};

struct __hip_bfloat16 {
  __hip_bfloat16() = default;
  __ROSEHIP_HOST_DEVICE__ constexpr __hip_bfloat16(const __hip_bfloat16_raw &raw) : __x(raw.x) {}
  __ROSEHIP_HOST_DEVICE__ __hip_bfloat16(const volatile __hip_bfloat16_raw &raw) : __x(raw.x) {}
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat16_raw() const { return {__x}; }
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat16_raw() const volatile { return {__x}; }

  __ROSEHIP_RAW_ASSIGNMENTS(__hip_bfloat16, __hip_bfloat16_raw)

  __ROSEHIP_HOST_DEVICE__ float __float() const { return __rosehip::bfloat16_format::widen(__x); }

  template <class T, __rosehip::when_number<T> = 0>
  __ROSEHIP_HOST_DEVICE__ __hip_bfloat16(T x) : __x(__rosehip::narrow<__rosehip::bfloat16_format>(x)) {}
  template <class T, __rosehip::when_number<T> = 0> __ROSEHIP_HOST_DEVICE__ operator T() const {
    return static_cast<T>(__float());
  }

  // Not templates, so that a class that converts to float is accepted and the built-in operators apply.
  __ROSEHIP_HOST_DEVICE__ __hip_bfloat16(float x) : __x(__rosehip::bfloat16_format::narrow(x)) {}
  __ROSEHIP_HOST_DEVICE__ operator float() const { return __float(); }

  __ROSEHIP_SCALAR_OPERATORS(__hip_bfloat16)

protected:
  unsigned short __x;
};

struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;

  __hip_bfloat162() = default;
  __ROSEHIP_HOST_DEVICE__ constexpr __hip_bfloat162(const __hip_bfloat16 &low, const __hip_bfloat16 &high)
      : x(low), y(high) {}
  __ROSEHIP_HOST_DEVICE__ constexpr __hip_bfloat162(const __hip_bfloat162_raw &raw)
      : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat162_raw() const {
    return __rosehip::bit_cast<__hip_bfloat162_raw>(*this);
  }
  __ROSEHIP_HOST_DEVICE__ operator float2() const { return float2(x.__float(), y.__float()); }

  __ROSEHIP_PAIR_OPERATORS(__hip_bfloat162, __hip_bfloat16)
};

#define __ROSEHIP_ONE __hip_bfloat16
#define __ROSEHIP_TWO __hip_bfloat162
#define __ROSEHIP_FORMAT __rosehip::bfloat16_format
#define __ROSEHIP_NAME(before, after) before##bfloat16##after
// AMD's header lacks a few of CUDA's functions, so programs bring their own. A template gives way to those.
#define __ROSEHIP_REPLACEABLE template <class = void>
#include <hip/rosehip/small_float_functions.h>

__ROSEHIP_HOST_DEVICE__ __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 x) { return {x, x}; }

#define __ROSEHIP_BFLOAT16_BITS(bits) __ushort_as_bfloat16(static_cast<unsigned short>(bits))
#define HIPRT_INF_BF16 __ROSEHIP_BFLOAT16_BITS(0x7f80)
#define HIPRT_MAX_NORMAL_BF16 __ROSEHIP_BFLOAT16_BITS(0x7f7f)
#define HIPRT_MIN_DENORM_BF16 __ROSEHIP_BFLOAT16_BITS(0x0001)
#define HIPRT_NAN_BF16 __ROSEHIP_BFLOAT16_BITS(0x7fff)
#define HIPRT_NEG_ZERO_BF16 __ROSEHIP_BFLOAT16_BITS(0x8000)
#define HIPRT_ONE_BF16 __ROSEHIP_BFLOAT16_BITS(0x3f80)
#define HIPRT_ZERO_BF16 __ROSEHIP_BFLOAT16_BITS(0x0000)
