// IEEE half precision: __half and the pair __half2. Every operation rounds its result.
#pragma once

#include <hip/hip_common.h>
#include <hip/rosehip/small_float.h>

#ifdef __clang__
typedef _Float16 _Float16_2 __attribute__((ext_vector_type(2)));
#endif

struct __half_raw {
  union {
#ifdef __clang__
    _Float16 data;
#endif
    unsigned short x;
  };
};

struct alignas(4) __half2_raw {
  __extension__ union {
    __extension__ struct {
      __half_raw x, y;
    };
#ifdef __clang__
    _Float16_2 data;
#endif
  };
};

struct __half {
  __half() = default;
  __ROSEHIP_HOST_DEVICE__ __half(const __half_raw &raw) : __x(raw.x) {}
  __ROSEHIP_HOST_DEVICE__ __half(const volatile __half_raw &raw) : __x(raw.x) {}
  __ROSEHIP_HOST_DEVICE__ operator __half_raw() const { return __rosehip::bit_cast<__half_raw>(__x); }
  __ROSEHIP_HOST_DEVICE__ operator __half_raw() const volatile {
    return __rosehip::bit_cast<__half_raw>(static_cast<unsigned short>(__x));
  }

  __ROSEHIP_RAW_ASSIGNMENTS(__half, __half_raw)

  __ROSEHIP_HOST_DEVICE__ float __float() const { return __rosehip::half_format::widen(__x); }

#ifndef __HIP_NO_HALF_CONVERSIONS__
  template <class T, __rosehip::when_number<T> = 0>
  __ROSEHIP_HOST_DEVICE__ __half(T x) : __x(__rosehip::narrow<__rosehip::half_format>(x)) {}
  template <class T, __rosehip::when_number<T> = 0> __ROSEHIP_HOST_DEVICE__ operator T() const {
    return static_cast<T>(__float());
  }
#ifdef __clang__
  __ROSEHIP_HOST_DEVICE__ constexpr __half(_Float16 x) : __x(__builtin_bit_cast(unsigned short, x)) {}
  template <class T, __rosehip::when<__is_same(T, _Float16), long> = 0> __ROSEHIP_HOST_DEVICE__ operator T() const {
    return __builtin_bit_cast(_Float16, __x);
  }
#endif
#else
  __ROSEHIP_HOST_DEVICE__ explicit __half(float x) : __x(__rosehip::half_format::narrow(x)) {}
#endif

#ifndef __HIP_NO_HALF_OPERATORS__
  __ROSEHIP_SCALAR_OPERATORS(__half)
#endif

protected:
  unsigned short __x;
};

struct alignas(4) __half2 {
#ifdef __clang__
  __extension__ union {
    __extension__ struct {
      __half x, y;
    };
    _Float16_2 data;
  };
#else
  __half x, y;
#endif

  __half2() = default;
  __ROSEHIP_HOST_DEVICE__ constexpr __half2(const __half &low, const __half &high) : x(low), y(high) {}
  __ROSEHIP_HOST_DEVICE__ __half2(const __half2_raw &raw) : x(raw.x), y(raw.y) {}
  __ROSEHIP_HOST_DEVICE__ operator __half2_raw() const { return __rosehip::bit_cast<__half2_raw>(*this); }

#ifdef __clang__
  __ROSEHIP_HOST_DEVICE__ __half2(_Float16_2 v) : __half2(__rosehip::bit_cast<__half2_raw>(v)) {}
  __ROSEHIP_HOST_DEVICE__ operator _Float16_2() const { return __rosehip::bit_cast<_Float16_2>(*this); }
#endif

#ifndef __HIP_NO_HALF_OPERATORS__
  __ROSEHIP_PAIR_OPERATORS(__half2, __half)
#endif
};

using half = __half;
using half2 = __half2;

#define __ROSEHIP_ONE __half
#define __ROSEHIP_TWO __half2
#define __ROSEHIP_FORMAT __rosehip::half_format
#define __ROSEHIP_NAME(before, after) before##half##after
#define __ROSEHIP_REPLACEABLE
#include <hip/rosehip/small_float_functions.h>

__ROSEHIP_HOST_DEVICE__ __half2 __half2half2(__half x) { return {x, x}; }

#if defined(__clang__) && defined(__HIP__)
__ROSEHIP_DEVICE__ __half __clamp_01(__half x) { return __float2half(__rosehip::clamp_to_unit(__half2float(x))); }

__ROSEHIP_DEVICE__ float amd_mixed_dot(__half2 a, __half2 b, float sum, bool clamp) {
  sum = fmaf(__low2float(a), __low2float(b), fmaf(__high2float(a), __high2float(b), sum));
  return clamp ? __rosehip::clamp_to_unit(sum) : sum;
}
#endif

#define __ROSEHIP_HALF_BITS(bits) __ushort_as_half(static_cast<unsigned short>(bits))
#define HIPRT_INF_FP16 __ROSEHIP_HALF_BITS(0x7c00)
#define HIPRT_MAX_NORMAL_FP16 __ROSEHIP_HALF_BITS(0x7bff)
#define HIPRT_MIN_DENORM_FP16 __ROSEHIP_HALF_BITS(0x0001)
#define HIPRT_NAN_FP16 __ROSEHIP_HALF_BITS(0x7fff)
#define HIPRT_NEG_ZERO_FP16 __ROSEHIP_HALF_BITS(0x8000)
#define HIPRT_ONE_FP16 __ROSEHIP_HALF_BITS(0x3c00)
#define HIPRT_ZERO_FP16 __ROSEHIP_HALF_BITS(0x0000)
