// What the floats of four and six bits share. They have no infinity and no NaN, and both become the largest value.
#pragma once

#include <hip/hip_fp8.h>

enum hipRoundMode { hipRoundNearest = 0, hipRoundZero = 1, hipRoundPosInf = 2, hipRoundMinInf = 3 };

namespace __rosehip {

struct tiny_format {
  unsigned exponent_bits, fraction_bits;

  __ROSEHIP_HOST_DEVICE__ constexpr unsigned sign() const { return 1u << (exponent_bits + fraction_bits); }

  // The distance between two neighbours in a pair.
  __ROSEHIP_HOST_DEVICE__ constexpr unsigned stride() const { return sign() == 8 ? 4 : 8; }

  __ROSEHIP_HOST_DEVICE__ float widen(unsigned bits) const {
    unsigned exponent = (bits & (sign() - 1)) >> fraction_bits, fraction = bits & ((1u << fraction_bits) - 1);
    unsigned units = exponent ? (fraction | 1u << fraction_bits) << (exponent - 1) : fraction;
    float size = float(units) / float(1u << ((1u << (exponent_bits - 1)) - 2 + fraction_bits));
    return bits & sign() ? -size : size;
  }

  __ROSEHIP_HOST_DEVICE__ unsigned narrow(float x, hipRoundMode mode) const {
    bool is_negative = bit_cast<int>(x) < 0;
    float size = is_negative ? -x : x;
    unsigned below = 0;
    for (unsigned bit = sign() / 2; bit; bit /= 2)
      below |= widen(below | bit) > size ? 0 : bit;
    if (below < sign() - 1) {
      float middle = (widen(below) + widen(below + 1)) / 2;
      bool is_nearer_above = size > middle || (size == middle && below % 2);
      bool moves_away = mode == (is_negative ? hipRoundMinInf : hipRoundPosInf) && size > widen(below);
      below += mode == hipRoundNearest ? is_nearer_above : moves_away;
    }
    return is_negative ? below | sign() : below;
  }
};

// Up to four values, the first in the lowest bits.
template <class _Storage, unsigned _Exponent, unsigned _Fraction> struct tiny_storage {
  _Storage __x;

protected:
  template <class... T> __ROSEHIP_HOST_DEVICE__ void pack(T... values) {
    tiny_format format{_Exponent, _Fraction};
    unsigned bits = 0, shift = 0;
    const float all[] = {odd_float(values)...};
    for (float value : all)
      bits |= format.narrow(value, hipRoundNearest) << shift, shift += format.stride();
    __x = static_cast<_Storage>(bits);
  }
  __ROSEHIP_HOST_DEVICE__ float at(unsigned i) const {
    tiny_format format{_Exponent, _Fraction};
    return format.widen(__x >> i * format.stride());
  }
};

template <class _Base> struct tiny : _Base {
  tiny() = default;
  template <class T, when_number<T> = 0> __ROSEHIP_HOST_DEVICE__ explicit tiny(T x) { this->pack(x); }
  __ROSEHIP_HOST_DEVICE__ explicit tiny(__half x) : tiny(__half2float(x)) {}
  __ROSEHIP_HOST_DEVICE__ explicit tiny(__hip_bfloat16 x) : tiny(__bfloat162float(x)) {}

  __ROSEHIP_HOST_DEVICE__ operator float() const { return this->at(0); }
  __ROSEHIP_HOST_DEVICE__ operator double() const { return this->at(0); }
  __ROSEHIP_HOST_DEVICE__ operator __half_raw() const { return __float2half(this->at(0)); }
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat16_raw() const { return __float2bfloat16(this->at(0)); }
};

template <class _Base> struct tinyx2 : _Base {
  tinyx2() = default;
  __ROSEHIP_HOST_DEVICE__ explicit tinyx2(float2 v) { this->pack(v.x, v.y); }
  __ROSEHIP_HOST_DEVICE__ explicit tinyx2(double2 v) { this->pack(v.x, v.y); }
  __ROSEHIP_HOST_DEVICE__ explicit tinyx2(__half2 v) : tinyx2(__half22float2(v)) {}
  __ROSEHIP_HOST_DEVICE__ explicit tinyx2(__hip_bfloat162 v) : tinyx2(__bfloat1622float2(v)) {}

  __ROSEHIP_HOST_DEVICE__ operator float2() const { return float2(this->at(0), this->at(1)); }
  __ROSEHIP_HOST_DEVICE__ operator double2() const { return double2(this->at(0), this->at(1)); }
  __ROSEHIP_HOST_DEVICE__ operator __half2_raw() const { return __floats2half2_rn(this->at(0), this->at(1)); }
  __ROSEHIP_HOST_DEVICE__ operator __hip_bfloat162_raw() const { return __hip_bfloat162(this->at(0), this->at(1)); }
};

template <class _Base> struct tinyx4 : _Base {
  tinyx4() = default;
  __ROSEHIP_HOST_DEVICE__ explicit tinyx4(float4 v) { this->pack(v.x, v.y, v.z, v.w); }
  __ROSEHIP_HOST_DEVICE__ explicit tinyx4(double4 v) { this->pack(v.x, v.y, v.z, v.w); }
  __ROSEHIP_HOST_DEVICE__ explicit tinyx4(__half2 low, __half2 high) {
    this->pack(__low2float(low), __high2float(low), __low2float(high), __high2float(high));
  }
  __ROSEHIP_HOST_DEVICE__ explicit tinyx4(__hip_bfloat162 low, __hip_bfloat162 high) {
    this->pack(__low2float(low), __high2float(low), __low2float(high), __high2float(high));
  }

  __ROSEHIP_HOST_DEVICE__ operator float4() const { return float4(this->at(0), this->at(1), this->at(2), this->at(3)); }
  __ROSEHIP_HOST_DEVICE__ operator double4() const { return double4(operator float4()); }
};

} // namespace __rosehip

#define __ROSEHIP_TO_TINY(fp, one, One, two, Two, as_float)                                                            \
  __ROSEHIP_HOST_DEVICE__ __hip_##fp##_storage_t __hip_cvt_##one##_to_##fp(                                            \
      One x, __hip_##fp##_interpretation_t format, hipRoundMode mode) {                                                \
    return static_cast<__hip_##fp##_storage_t>(__rosehip::format_of(format).narrow(as_float, mode));                   \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ __hip_##fp##x2_storage_t __hip_cvt_##two##_to_##fp##x2(                                      \
      Two v, __hip_##fp##_interpretation_t format, hipRoundMode mode) {                                                \
    unsigned high = __hip_cvt_##one##_to_##fp(One{v.y}, format, mode) << __rosehip::format_of(format).stride();        \
    return static_cast<__hip_##fp##x2_storage_t>(__hip_cvt_##one##_to_##fp(One{v.x}, format, mode) | high);            \
  }

// The conversion functions for `fp4` or `fp6`.
#define __ROSEHIP_TINY_FUNCTIONS(fp)                                                                                   \
  __ROSEHIP_TO_TINY(fp, float, float, float2, float2, x)                                                               \
  __ROSEHIP_TO_TINY(fp, double, double, double2, double2, __rosehip::odd_float(x))                                     \
  __ROSEHIP_TO_TINY(fp, halfraw, __half_raw, halfraw2, __half2_raw, __half2float(x))                                   \
  __ROSEHIP_TO_TINY(fp, bfloat16raw, __hip_bfloat16_raw, bfloat16raw2, __hip_bfloat162_raw, __bfloat162float(x))       \
  __ROSEHIP_HOST_DEVICE__ __half_raw __hip_cvt_##fp##_to_halfraw(__hip_##fp##_storage_t x,                             \
                                                                 __hip_##fp##_interpretation_t format) {               \
    return __float2half(__rosehip::format_of(format).widen(x));                                                        \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ __half2_raw __hip_cvt_##fp##x2_to_halfraw2(__hip_##fp##x2_storage_t v,                       \
                                                                     __hip_##fp##_interpretation_t format) {           \
    __rosehip::tiny_format tiny = __rosehip::format_of(format);                                                        \
    return __floats2half2_rn(tiny.widen(v), tiny.widen(v >> tiny.stride()));                                           \
  }

// Classes and not aliases, since programs declare them ahead.
#define __ROSEHIP_TINY_CLASS(fp, count, exponent, fraction)                                                            \
  struct __hip_##fp##count##_e##exponent##m##fraction                                                                  \
      : __rosehip::tiny##count<__rosehip::tiny_storage<__hip_##fp##count##_storage_t, exponent, fraction>> {           \
    using tiny##count::tiny##count;                                                                                    \
  };
#define __ROSEHIP_TINY_CLASSES(fp, e, m)                                                                               \
  __ROSEHIP_TINY_CLASS(fp, , e, m) __ROSEHIP_TINY_CLASS(fp, x2, e, m) __ROSEHIP_TINY_CLASS(fp, x4, e, m)
