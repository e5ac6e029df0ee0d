// Floats of eight bits, singly and in twos and fours. They are for storage: they convert, and have no arithmetic.
//
// | Format    | Largest | Infinity | NaN        | -0  |
// | E4M3      | 448     | no       | S.1111.111 | yes |
// | E5M2      | 57344   | yes      | as in IEEE | yes |
// | E4M3_FNUZ | 240     | no       | 0x80       | no  |
// | E5M2_FNUZ | 57344   | no       | 0x80       | no  |
#pragma once

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_fp8_interpretation_t { __HIP_E4M3 = 0, __HIP_E5M2 = 1, __HIP_E4M3_FNUZ = 2, __HIP_E5M2_FNUZ = 3 };
enum __hip_saturation_t { __HIP_NOSAT = 0, __HIP_SATFINITE = 1 };

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned __hip_fp8x4_storage_t;

namespace __rosehip {

struct fp8_format {
  bool fnuz;
  unsigned fraction_bits, bias, largest;

  __ROSEHIP_HOST_DEVICE__ constexpr explicit fp8_format(__hip_fp8_interpretation_t format)
      : fnuz(format >= __HIP_E4M3_FNUZ), fraction_bits(format & 1 ? 2 : 3), bias((format & 1 ? 15 : 7) + fnuz),
        largest(fnuz                   ? 0x7f
                : format == __HIP_E4M3 ? 0x7e
                                       : 0x7b) {}

  // The floats just above this are spaced like the format's denormals.
  __ROSEHIP_HOST_DEVICE__ float denormal_base() const { return bit_cast<float>((151 - bias - fraction_bits) << 23); }

  __ROSEHIP_HOST_DEVICE__ float widen(unsigned char bits) const {
    unsigned magnitude = bits & 0x7f, wide = (magnitude << (23 - fraction_bits)) + ((127 - bias) << 23);
    if (magnitude >> fraction_bits == 0)
      wide = bit_cast<unsigned>(bit_cast<float>(bit_cast<unsigned>(denormal_base()) + magnitude) - denormal_base());
    if (fnuz ? bits == 0x80 : magnitude > largest)
      wide = magnitude == 0x7c ? 0x7f800000 : 0x7fc00000;
    return bit_cast<float>(wide | (bits & 0x80u) << 24);
  }

  // Without saturation, too large a value becomes infinity, or NaN where the format has none. Infinity itself
  // is never saturated.
  __ROSEHIP_HOST_DEVICE__ unsigned char narrow(float x, __hip_saturation_t saturation) const {
    unsigned sign = bit_cast<unsigned>(x) >> 24 & 0x80, magnitude = bit_cast<unsigned>(x) & 0x7fffffff;
    unsigned dropped = 23 - fraction_bits, result;
    if (magnitude >= (128 - bias) << 23)
      result = (magnitude - ((127 - bias) << 23) + (1u << (dropped - 1)) - 1 + (magnitude >> dropped & 1)) >> dropped;
    else
      result = bit_cast<unsigned>(bit_cast<float>(magnitude) + denormal_base()) - bit_cast<unsigned>(denormal_base());
    if (result > largest)
      result = magnitude < 0x7f800000 && saturation == __HIP_SATFINITE ? largest
               : magnitude > 0x7f800000 && !fnuz                       ? 0x7f
                                                                       : largest + 1;
    return static_cast<unsigned char>(fnuz && result == 0 ? 0 : sign | result);
  }
};

} // namespace __rosehip

#define __ROSEHIP_TO_FP8(one, One, two, Two, as_float)                                                                 \
  __ROSEHIP_HOST_DEVICE__ __hip_fp8_storage_t __hip_cvt_##one##_to_fp8(One x, __hip_saturation_t saturation,           \
                                                                       __hip_fp8_interpretation_t format) {            \
    return __rosehip::fp8_format(format).narrow(as_float, saturation);                                                 \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ __hip_fp8x2_storage_t __hip_cvt_##two##_to_fp8x2(Two v, __hip_saturation_t saturation,       \
                                                                           __hip_fp8_interpretation_t format) {        \
    return static_cast<__hip_fp8x2_storage_t>(__hip_cvt_##one##_to_fp8(One{v.x}, saturation, format) |                 \
                                              __hip_cvt_##one##_to_fp8(One{v.y}, saturation, format) << 8);            \
  }
__ROSEHIP_TO_FP8(float, float, float2, float2, x)
__ROSEHIP_TO_FP8(double, double, double2, double2, __rosehip::odd_float(x))
__ROSEHIP_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw, __half2float(x))
__ROSEHIP_TO_FP8(bfloat16raw, __hip_bfloat16_raw, bfloat16raw2, __hip_bfloat162_raw, __bfloat162float(x))
#undef __ROSEHIP_TO_FP8

__ROSEHIP_HOST_DEVICE__ __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t x, __hip_fp8_interpretation_t format) {
  return __float2half(__rosehip::fp8_format(format).widen(x));
}

__ROSEHIP_HOST_DEVICE__ __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t v,
                                                                __hip_fp8_interpretation_t format) {
  return __half2(__hip_cvt_fp8_to_halfraw(v & 0xff, format), __hip_cvt_fp8_to_halfraw(v >> 8, format));
}

namespace __rosehip {

// Up to four values, the first in the lowest byte. The classes always saturate.
template <class _Storage, __hip_fp8_interpretation_t Format> struct fp8_storage {
  _Storage __x;

  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;
  static constexpr __hip_fp8_interpretation_t __default_interpret = Format;
  static constexpr unsigned __wm = fp8_format(Format).fraction_bits, __we = 7 - __wm;

protected:
  template <class T> __ROSEHIP_HOST_DEVICE__ void pack(const T *values) {
    __x = 0;
    for (unsigned i = 0; i < sizeof __x; i++)
      __x |= _Storage(fp8_format(Format).narrow(odd_float(values[i]), __HIP_SATFINITE)) << 8 * i;
  }
  __ROSEHIP_HOST_DEVICE__ float element(unsigned i) const { return fp8_format(Format).widen(__x >> 8 * i & 0xff); }
};

template <__hip_fp8_interpretation_t Format> struct fp8 : fp8_storage<__hip_fp8_storage_t, Format> {
  fp8() = default;
  template <class T, when_number<T> = 0> __ROSEHIP_HOST_DEVICE__ fp8(T x) { this->pack(&x); }
  __ROSEHIP_HOST_DEVICE__ fp8(__half x) : fp8(__half2float(x)) {}
  __ROSEHIP_HOST_DEVICE__ fp8(__hip_bfloat16 x) : fp8(__bfloat162float(x)) {}

  __ROSEHIP_HOST_DEVICE__ operator float() const { return this->element(0); }
  __ROSEHIP_HOST_DEVICE__ operator double() const { return this->element(0); }
  __ROSEHIP_HOST_DEVICE__ operator bool() const { return this->element(0) != 0; }
  __ROSEHIP_HOST_DEVICE__ operator __half() const { return __float2half(this->element(0)); }
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat16() const { return __float2bfloat16(this->element(0)); }
  template <class T, when<is_integer<T>::value> = 0> __ROSEHIP_HOST_DEVICE__ operator T() const {
    return saturate<T>(this->element(0));
  }
};

template <__hip_fp8_interpretation_t Format> struct fp8x2 : fp8_storage<__hip_fp8x2_storage_t, Format> {
  fp8x2() = default;
  __ROSEHIP_HOST_DEVICE__ fp8x2(float2 v) { this->pack(&v[0]); }
  __ROSEHIP_HOST_DEVICE__ fp8x2(double2 v) { this->pack(&v[0]); }
  __ROSEHIP_HOST_DEVICE__ fp8x2(__half2 v) : fp8x2(__half22float2(v)) {}
  __ROSEHIP_HOST_DEVICE__ fp8x2(__hip_bfloat162 v) : fp8x2(__bfloat1622float2(v)) {}

  __ROSEHIP_HOST_DEVICE__ operator float2() const { return float2(this->element(0), this->element(1)); }
  __ROSEHIP_HOST_DEVICE__ operator __half2() const { return __floats2half2_rn(this->element(0), this->element(1)); }
};

template <__hip_fp8_interpretation_t Format> struct fp8x4 : fp8_storage<__hip_fp8x4_storage_t, Format> {
  fp8x4() = default;
  __ROSEHIP_HOST_DEVICE__ fp8x4(float4 v) { this->pack(&v[0]); }
  __ROSEHIP_HOST_DEVICE__ fp8x4(double4 v) { this->pack(&v[0]); }
  __ROSEHIP_HOST_DEVICE__ fp8x4(__half2 low, __half2 high)
      : fp8x4(float4(__low2float(low), __high2float(low), __low2float(high), __high2float(high))) {}
  __ROSEHIP_HOST_DEVICE__ fp8x4(__hip_bfloat162 low, __hip_bfloat162 high)
      : fp8x4(float4(__low2float(low), __high2float(low), __low2float(high), __high2float(high))) {}

  __ROSEHIP_HOST_DEVICE__ operator float4() const {
    return float4(this->element(0), this->element(1), this->element(2), this->element(3));
  }
};

} // namespace __rosehip

// Classes and not aliases, since programs declare them ahead.
#define __ROSEHIP_FP8_CLASS(base, name, format)                                                                        \
  struct __hip_##base##_##name : __rosehip::base<format> {                                                             \
    using base::base;                                                                                                  \
  };
#define __ROSEHIP_FP8_CLASSES(name, format)                                                                            \
  __ROSEHIP_FP8_CLASS(fp8, name, format)                                                                               \
  __ROSEHIP_FP8_CLASS(fp8x2, name, format)                                                                             \
  __ROSEHIP_FP8_CLASS(fp8x4, name, format)

__ROSEHIP_FP8_CLASSES(e4m3, __HIP_E4M3)
__ROSEHIP_FP8_CLASSES(e5m2, __HIP_E5M2)
__ROSEHIP_FP8_CLASSES(e4m3_fnuz, __HIP_E4M3_FNUZ)
__ROSEHIP_FP8_CLASSES(e5m2_fnuz, __HIP_E5M2_FNUZ)

#undef __ROSEHIP_FP8_CLASSES
#undef __ROSEHIP_FP8_CLASS
