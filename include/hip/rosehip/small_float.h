// What half and bfloat16 share. A format gives `widen` and `narrow`; everything else follows from those.
//
// Each operation is done in float and then rounded. That is the correctly rounded result of +, -, *, / and the square
// root, since float has more than twice the bits of either format.
#pragma once

#include <hip/hip_vector_types.h>
#include <hip/rosehip/conversions.h>

namespace __rosehip {

struct bfloat16_format {
  static __ROSEHIP_HOST_DEVICE__ float widen(unsigned short bits) { return bit_cast<float>(unsigned(bits) << 16); }

  static __ROSEHIP_HOST_DEVICE__ unsigned short narrow(float x) {
    unsigned bits = bit_cast<unsigned>(x);
    bool nan = (bits & 0x7fffffff) > 0x7f800000;
    return static_cast<unsigned short>((nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }
};

// The host's conversions are written out because not every host compiler has _Float16.
struct half_format {
  static __ROSEHIP_HOST_DEVICE__ float widen(unsigned short bits) {
#ifdef __HIP_DEVICE_COMPILE__
    return bit_cast<_Float16>(bits);
#else
    unsigned magnitude = bits & 0x7fff;
    unsigned wide = magnitude < 0x400 ? bit_cast<unsigned>(float(magnitude) / (1 << 24))
                                      : (magnitude << 13) + ((magnitude < 0x7c00 ? 112 : 224) << 23);
    return bit_cast<float>(wide | (bits & 0x8000u) << 16);
#endif
  }

  static __ROSEHIP_HOST_DEVICE__ unsigned short narrow(float x) {
#ifdef __HIP_DEVICE_COMPILE__
    return bit_cast<unsigned short>(static_cast<_Float16>(x));
#else
    unsigned sign = bit_cast<unsigned>(x) >> 16 & 0x8000, magnitude = bit_cast<unsigned>(x) & 0x7fffffff, result;
    if (magnitude >= 143u << 23)
      result = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    else if (magnitude >= 113u << 23)
      result = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    else // The floats just above 0.5 are spaced like the denormal halves.
      result = bit_cast<unsigned>(bit_cast<float>(magnitude) + 0.5f) - bit_cast<unsigned>(0.5f);
    return static_cast<unsigned short>(sign | result);
#endif
  }
};

template <class _Format, class _Number>
__ROSEHIP_HOST_DEVICE__ unsigned short narrow(_Number number, rounding mode = rn) {
  float x = odd_float(number);
  unsigned short nearest = _Format::narrow(x);
  return redirect<unsigned short>(nearest, (_Format::widen(nearest) > x) - (_Format::widen(nearest) < x), mode);
}

// a * b + c, rounded to odd. The product of two small floats is exact, so the error of the sum can be had exactly.
__ROSEHIP_HOST_DEVICE__ float odd_fma(float a, float b, float c) {
  float sum = __builtin_fmaf(a, b, c), product = a * b, from_c = sum - product;
  float error = (product - (sum - from_c)) + (c - from_c);
  unsigned bits = bit_cast<unsigned>(sum), truncated = bits - ((bits ^ bit_cast<unsigned>(error)) >> 31);
  return __builtin_fabsf(error) > 0 ? bit_cast<float>(truncated | 1) : sum;
}

// Unlike fmaxf and fminf, these put -0 below +0. A NaN loses to a number.
__ROSEHIP_HOST_DEVICE__ bool first_is_larger(float a, float b) {
  return a > b || b != b || (a == b && !__builtin_signbit(a));
}
__ROSEHIP_HOST_DEVICE__ bool first_is_smaller(float a, float b) { return first_is_larger(-a, -b); }

__ROSEHIP_HOST_DEVICE__ float clamp_to_unit(float x) { return x > 1 ? 1 : x > 0 ? x : 0; }

#if defined(__clang__) && defined(__HIP__)
template <class _Bits, class T, class _Update> __ROSEHIP_DEVICE__ T update_atomically(T *address, _Update update) {
  _Bits *word = reinterpret_cast<_Bits *>(address);
  _Bits old = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  while (!__hip_atomic_compare_exchange_strong(word, &old, bit_cast<_Bits>(update(bit_cast<T>(old))), __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
  }
  return bit_cast<T>(old);
}
#endif

} // namespace __rosehip

// The operators of a class T, to go inside it. As hidden friends they are not tried for operands of other types.
#define __ROSEHIP_ASSIGNING(T, op, assign)                                                                             \
  friend __ROSEHIP_HOST_DEVICE__ T &operator assign(T &a, const T &b) { return a = a op b; }

#define __ROSEHIP_STEPPING(T, step, assign, one)                                                                       \
  friend __ROSEHIP_HOST_DEVICE__ T &operator step(T &a) { return a assign one; }                                       \
  friend __ROSEHIP_HOST_DEVICE__ T operator step(T &a, int) {                                                          \
    T before = a;                                                                                                      \
    step a;                                                                                                            \
    return before;                                                                                                     \
  }

// clang-format off
#define __ROSEHIP_OPERATORS(T, arithmetic, comparison, negated, one)                                                   \
  arithmetic(T, +) arithmetic(T, -) arithmetic(T, *) arithmetic(T, /)                                                  \
  comparison(T, ==) comparison(T, <) comparison(T, <=) comparison(T, >) comparison(T, >=)                              \
  __ROSEHIP_ASSIGNING(T, +, +=) __ROSEHIP_ASSIGNING(T, -, -=)                                                          \
  __ROSEHIP_ASSIGNING(T, *, *=) __ROSEHIP_ASSIGNING(T, /, /=)                                                          \
  __ROSEHIP_STEPPING(T, ++, +=, one) __ROSEHIP_STEPPING(T, --, -=, one)                                                \
  friend __ROSEHIP_HOST_DEVICE__ bool operator!=(const T &a, const T &b) { return !(a == b); }                         \
  friend __ROSEHIP_HOST_DEVICE__ T operator+(const T &a) { return a; }                                                 \
  friend __ROSEHIP_HOST_DEVICE__ T operator-(const T &a) { return negated; }
// clang-format on

#define __ROSEHIP_SCALAR_ARITHMETIC(T, op)                                                                             \
  friend __ROSEHIP_HOST_DEVICE__ T operator op(const T &a, const T &b) { return T(a.__float() op b.__float()); }
#define __ROSEHIP_SCALAR_COMPARISON(T, op)                                                                             \
  friend __ROSEHIP_HOST_DEVICE__ bool operator op(const T &a, const T &b) { return a.__float() op b.__float(); }
// Either side may be volatile. These are templates, or the class would no longer be trivially copyable.
#define __ROSEHIP_ASSIGN_RAW(T, Raw, reference, qualifier)                                                             \
  template <class _Raw, __rosehip::when<__is_same(_Raw, Raw)> = 0>                                                     \
  __ROSEHIP_HOST_DEVICE__ qualifier T &operator=(const volatile _Raw reference raw) qualifier {                        \
    __x = raw.x;                                                                                                       \
    return *this;                                                                                                      \
  }
#define __ROSEHIP_RAW_ASSIGNMENTS(T, Raw)                                                                              \
  __ROSEHIP_ASSIGN_RAW(T, Raw, &, )                                                                                    \
  __ROSEHIP_ASSIGN_RAW(T, Raw, &&, )                                                                                   \
  __ROSEHIP_ASSIGN_RAW(T, Raw, &, volatile)                                                                            \
  __ROSEHIP_ASSIGN_RAW(T, Raw, &&, volatile)

#define __ROSEHIP_SCALAR_OPERATORS(T)                                                                                  \
  __ROSEHIP_OPERATORS(T, __ROSEHIP_SCALAR_ARITHMETIC, __ROSEHIP_SCALAR_COMPARISON,                                     \
                      __rosehip::bit_cast<T>(static_cast<unsigned short>(__rosehip::bit_cast<short>(a) ^ 0x8000)),     \
                      T(1.0f))

// A comparison of pairs holds if it holds for both elements.
#define __ROSEHIP_PAIR_ARITHMETIC(T, op)                                                                               \
  friend __ROSEHIP_HOST_DEVICE__ T operator op(const T &a, const T &b) { return T(a.x op b.x, a.y op b.y); }
#define __ROSEHIP_PAIR_COMPARISON(T, op)                                                                               \
  friend __ROSEHIP_HOST_DEVICE__ bool operator op(const T &a, const T &b) { return a.x op b.x && a.y op b.y; }
#define __ROSEHIP_PAIR_OPERATORS(T, One)                                                                               \
  __ROSEHIP_OPERATORS(T, __ROSEHIP_PAIR_ARITHMETIC, __ROSEHIP_PAIR_COMPARISON, T(-a.x, -a.y), T(One(1.0f), One(1.0f)))
