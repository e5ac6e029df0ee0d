// Casts that keep the bits, and conversions with a named rounding mode: rn to nearest even, rz towards zero, ru
// upwards and rd downwards.
#pragma once

#include <hip/rosehip/traits.h>

namespace __rosehip {

enum rounding { rn, rz, ru, rd };

template <class _Integer, class _Real> struct range {
  static constexpr _Integer highest = _Integer(~0ull >> (64 - 8 * sizeof(_Integer) + (_Integer(-1) < _Integer(1))));
  static constexpr _Integer lowest = _Integer(-1 - highest);
  static constexpr _Real beyond = _Real(highest / 2 + 1) * 2;
};

// Converts as AMD's instructions do: a value out of range gives the nearest end of it, and NaN gives zero.
template <class _Integer, class _Real> __ROSEHIP_HOST_DEVICE__ _Integer saturate(_Real x) {
  constexpr _Integer highest = range<_Integer, _Real>::highest, lowest = range<_Integer, _Real>::lowest;
  if (x >= range<_Integer, _Real>::beyond)
    return highest;
  return x >= _Real(lowest) ? _Integer(x) : x < 0 ? lowest : _Integer(0);
}

// Moves `nearest` to the neighbour that `mode` asks for. `excess` has the sign of `nearest` minus the exact value.
template <class _Bits, class _Real> __ROSEHIP_HOST_DEVICE__ _Real redirect(_Real nearest, int excess, rounding mode) {
  _Bits bits = bit_cast<_Bits>(nearest);
  bool negative = bits >> (8 * sizeof bits - 1);
  int outwards = negative ? -excess : excess;
  bool away = mode == (negative ? rd : ru);
  if (mode != rn)
    bits += away ? outwards < 0 : -(outwards > 0);
  return bit_cast<_Real>(bits);
}

template <class _Real, class _Integer> __ROSEHIP_HOST_DEVICE__ int excess_of(_Real nearest, _Integer x) {
  _Integer back = saturate<_Integer>(nearest);
  return nearest >= range<_Integer, _Real>::beyond ? 1 : (back > x) - (back < x);
}

// An inexact float with its last bit set stands for all the values between its neighbours. Rounding it to a format of
// at most 22 bits then gives what rounding the exact value would, in every mode.
__ROSEHIP_HOST_DEVICE__ float round_to_odd(float nearest, int excess) {
  return bit_cast<float>(bit_cast<unsigned>(redirect<unsigned>(nearest, excess, rz)) | (excess != 0));
}

__ROSEHIP_HOST_DEVICE__ float odd_float(float x) { return x; }
template <class _Real, when_real<_Real> = 0> __ROSEHIP_HOST_DEVICE__ float odd_float(_Real x) {
  float nearest = static_cast<float>(x);
  return round_to_odd(nearest, (nearest > x) - (nearest < x));
}
template <class _Integer, when<is_integer<_Integer>::value> = 0> __ROSEHIP_HOST_DEVICE__ float odd_float(_Integer x) {
  return sizeof x < 4 ? float(x) : round_to_odd(float(x), excess_of(float(x), +x));
}

} // namespace __rosehip

#if defined(__clang__) && defined(__HIP__)

#define __ROSEHIP_AS(name, From, To)                                                                                   \
  __ROSEHIP_DEVICE__ To name(From x) { return __builtin_bit_cast(To, x); }
__ROSEHIP_AS(__float_as_int, float, int)
__ROSEHIP_AS(__float_as_uint, float, unsigned)
__ROSEHIP_AS(__int_as_float, int, float)
__ROSEHIP_AS(__uint_as_float, unsigned, float)
__ROSEHIP_AS(__double_as_longlong, double, long long)
__ROSEHIP_AS(__longlong_as_double, long long, double)
#undef __ROSEHIP_AS

__ROSEHIP_DEVICE__ int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__ROSEHIP_DEVICE__ int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
__ROSEHIP_DEVICE__ double __hiloint2double(int high, int low) {
  return __longlong_as_double(static_cast<unsigned long long>(high) << 32 | static_cast<unsigned>(low));
}

__ROSEHIP_DEVICE__ double __int2double_rn(int x) { return x; }
__ROSEHIP_DEVICE__ double __uint2double_rn(unsigned x) { return x; }

#define __ROSEHIP_TO_INTEGER(name, _Real, _Integer, mode, round)                                                       \
  __ROSEHIP_DEVICE__ _Integer __##_Real##2##name##_##mode(_Real x) {                                                   \
    return __rosehip::saturate<_Integer>(__builtin_elementwise_##round(x));                                            \
  }
#define __ROSEHIP_FROM_INTEGER(name, _Real, _Bits, _Integer, mode)                                                     \
  __ROSEHIP_DEVICE__ _Real __##name##2##_Real##_##mode(_Integer x) {                                                   \
    return __rosehip::redirect<_Bits>(_Real(x), __rosehip::excess_of(_Real(x), x), __rosehip::mode);                   \
  }
#define __ROSEHIP_INTEGER(name, _Integer, mode, round)                                                                 \
  __ROSEHIP_TO_INTEGER(name, float, _Integer, mode, round)                                                             \
  __ROSEHIP_TO_INTEGER(name, double, _Integer, mode, round)                                                            \
  __ROSEHIP_FROM_INTEGER(name, float, unsigned, _Integer, mode)
#define __ROSEHIP_MODE(mode, round)                                                                                    \
  __ROSEHIP_INTEGER(int, int, mode, round)                                                                             \
  __ROSEHIP_INTEGER(uint, unsigned, mode, round)                                                                       \
  __ROSEHIP_INTEGER(ll, long long, mode, round)                                                                        \
  __ROSEHIP_INTEGER(ull, unsigned long long, mode, round)                                                              \
  __ROSEHIP_FROM_INTEGER(ll, double, unsigned long long, long long, mode)                                              \
  __ROSEHIP_FROM_INTEGER(ull, double, unsigned long long, unsigned long long, mode)                                    \
  __ROSEHIP_DEVICE__ float __double2float_##mode(double x) {                                                           \
    float nearest = static_cast<float>(x);                                                                             \
    return __rosehip::redirect<unsigned>(nearest, (nearest > x) - (nearest < x), __rosehip::mode);                     \
  }

__ROSEHIP_MODE(rn, rint)
__ROSEHIP_MODE(rz, trunc)
__ROSEHIP_MODE(ru, ceil)
__ROSEHIP_MODE(rd, floor)

#undef __ROSEHIP_MODE
#undef __ROSEHIP_INTEGER
#undef __ROSEHIP_FROM_INTEGER
#undef __ROSEHIP_TO_INTEGER

#endif
