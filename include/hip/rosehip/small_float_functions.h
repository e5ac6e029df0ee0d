// The functions that half and bfloat16 share, for one value and for a pair. This file is included once for
// each format, with these macros set:
//
//   __ROSEHIP_ONE, __ROSEHIP_TWO   the types
//   __ROSEHIP_FORMAT               the format, from small_float.h
//   __ROSEHIP_NAME(before, after)  a function's name, with the format's name between the two parts
//   __ROSEHIP_REPLACEABLE          comes before a function that a program may define for itself

#define __ROSEHIP_BITS(x) __rosehip::bit_cast<unsigned short>(x)
#define __ROSEHIP_FROM_BITS(bits) __rosehip::bit_cast<__ROSEHIP_ONE>(static_cast<unsigned short>(bits))
#define __ROSEHIP_WIDEN(x) __ROSEHIP_FORMAT::widen(__ROSEHIP_BITS(x))
#define __ROSEHIP_NARROW(...) __ROSEHIP_FROM_BITS(__rosehip::narrow<__ROSEHIP_FORMAT>(__VA_ARGS__))
#define __ROSEHIP_TO_ONE __ROSEHIP_HOST_DEVICE__ __ROSEHIP_ONE
#define __ROSEHIP_TO_TWO __ROSEHIP_HOST_DEVICE__ __ROSEHIP_TWO

// Conversions.

__ROSEHIP_HOST_DEVICE__ float __ROSEHIP_NAME(__, 2float)(__ROSEHIP_ONE x) { return __ROSEHIP_WIDEN(x); }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__float2, )(float x) { return __ROSEHIP_NARROW(x); }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__double2, )(double x) { return __ROSEHIP_NARROW(x); }

__ROSEHIP_HOST_DEVICE__ short __ROSEHIP_NAME(__, _as_short)(__ROSEHIP_ONE x) { return __rosehip::bit_cast<short>(x); }
__ROSEHIP_HOST_DEVICE__ unsigned short __ROSEHIP_NAME(__, _as_ushort)(__ROSEHIP_ONE x) { return __ROSEHIP_BITS(x); }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__short_as_, )(short bits) { return __ROSEHIP_FROM_BITS(bits); }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__ushort_as_, )(unsigned short bits) { return __ROSEHIP_FROM_BITS(bits); }

#define __ROSEHIP_FROM(name, Number, mode)                                                                             \
  __ROSEHIP_TO_ONE __ROSEHIP_NAME(__##name##2, _##mode)(Number x) { return __ROSEHIP_NARROW(x, __rosehip::mode); }
#define __ROSEHIP_INTEGER(name, Integer, mode, round)                                                                  \
  __ROSEHIP_FROM(name, Integer, mode)                                                                                  \
  __ROSEHIP_HOST_DEVICE__ Integer __ROSEHIP_NAME(__, 2##name##_##mode)(__ROSEHIP_ONE x) {                              \
    return __rosehip::saturate<Integer>(__builtin_##round(__ROSEHIP_WIDEN(x)));                                        \
  }
#define __ROSEHIP_MODE(mode, round)                                                                                    \
  __ROSEHIP_FROM(float, float, mode)                                                                                   \
  __ROSEHIP_INTEGER(short, short, mode, round)                                                                         \
  __ROSEHIP_INTEGER(ushort, unsigned short, mode, round)                                                               \
  __ROSEHIP_INTEGER(int, int, mode, round)                                                                             \
  __ROSEHIP_INTEGER(uint, unsigned, mode, round)                                                                       \
  __ROSEHIP_INTEGER(ll, long long, mode, round)                                                                        \
  __ROSEHIP_INTEGER(ull, unsigned long long, mode, round)
__ROSEHIP_MODE(rn, rintf)
__ROSEHIP_MODE(rz, truncf)
__ROSEHIP_MODE(ru, ceilf)
__ROSEHIP_MODE(rd, floorf)

// Making pairs and taking them apart.

__ROSEHIP_REPLACEABLE __ROSEHIP_TO_TWO __ROSEHIP_NAME(make_, 2)(__ROSEHIP_ONE low, __ROSEHIP_ONE high) {
  return {low, high};
}
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__halves2, 2)(__ROSEHIP_ONE low, __ROSEHIP_ONE high) { return {low, high}; }
__ROSEHIP_REPLACEABLE __ROSEHIP_TO_TWO __ROSEHIP_NAME(__floats2, 2_rn)(float low, float high) {
  return {__ROSEHIP_NARROW(low), __ROSEHIP_NARROW(high)};
}
__ROSEHIP_REPLACEABLE __ROSEHIP_TO_TWO __ROSEHIP_NAME(__float2, 2_rn)(float x) {
  return __ROSEHIP_NAME(__floats2, 2_rn)(x, x);
}
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__float22, 2_rn)(float2 v) { return __ROSEHIP_NAME(__floats2, 2_rn)(v.x, v.y); }
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__low2, 2)(__ROSEHIP_TWO v) { return {v.x, v.x}; }
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__high2, 2)(__ROSEHIP_TWO v) { return {v.y, v.y}; }
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__lows2, 2)(__ROSEHIP_TWO a, __ROSEHIP_TWO b) { return {a.x, b.x}; }
__ROSEHIP_TO_TWO __ROSEHIP_NAME(__highs2, 2)(__ROSEHIP_TWO a, __ROSEHIP_TWO b) { return {a.y, b.y}; }
__ROSEHIP_TO_TWO __lowhigh2highlow(__ROSEHIP_TWO v) { return {v.y, v.x}; }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__low2, )(__ROSEHIP_TWO v) { return v.x; }
__ROSEHIP_TO_ONE __ROSEHIP_NAME(__high2, )(__ROSEHIP_TWO v) { return v.y; }
__ROSEHIP_HOST_DEVICE__ float __low2float(__ROSEHIP_TWO v) { return __ROSEHIP_WIDEN(v.x); }
__ROSEHIP_HOST_DEVICE__ float __high2float(__ROSEHIP_TWO v) { return __ROSEHIP_WIDEN(v.y); }
__ROSEHIP_HOST_DEVICE__ float2 __ROSEHIP_NAME(__, 22float2)(__ROSEHIP_TWO v) {
  return float2(__low2float(v), __high2float(v));
}

// Arithmetic. In each expression x, y and z are the operands as floats, and a and b as they came.

#define __ROSEHIP_UNARY(Where, one, two, result)                                                                       \
  Where __ROSEHIP_ONE one(__ROSEHIP_ONE a) {                                                                           \
    __attribute__((unused)) float x = __ROSEHIP_WIDEN(a);                                                              \
    return result;                                                                                                     \
  }                                                                                                                    \
  Where __ROSEHIP_TWO two(__ROSEHIP_TWO a) { return {one(a.x), one(a.y)}; }
__ROSEHIP_UNARY(__ROSEHIP_HOST_DEVICE__, __hneg, __hneg2, __ROSEHIP_FROM_BITS(__ROSEHIP_BITS(a) ^ 0x8000))
__ROSEHIP_UNARY(__ROSEHIP_HOST_DEVICE__, __habs, __habs2, __ROSEHIP_FROM_BITS(__ROSEHIP_BITS(a) & 0x7fff))

#define __ROSEHIP_BINARY(one, two, result)                                                                             \
  __ROSEHIP_TO_ONE one(__ROSEHIP_ONE a, __ROSEHIP_ONE b) {                                                             \
    float x = __ROSEHIP_WIDEN(a), y = __ROSEHIP_WIDEN(b);                                                              \
    return result;                                                                                                     \
  }                                                                                                                    \
  __ROSEHIP_TO_TWO two(__ROSEHIP_TWO a, __ROSEHIP_TWO b) { return {one(a.x, b.x), one(a.y, b.y)}; }
#define __ROSEHIP_ARITHMETIC(name, op)                                                                                 \
  __ROSEHIP_BINARY(name, name##2, __ROSEHIP_NARROW(x op y))                                                            \
  __ROSEHIP_BINARY(name##_rn, name##2_rn, __ROSEHIP_NARROW(x op y))                                                    \
  __ROSEHIP_BINARY(name##_sat, name##2_sat, __ROSEHIP_NARROW(__rosehip::clamp_to_unit(x op y)))
__ROSEHIP_ARITHMETIC(__hadd, +)
__ROSEHIP_ARITHMETIC(__hsub, -)
__ROSEHIP_ARITHMETIC(__hmul, *)
__ROSEHIP_BINARY(__hdiv, __h2div, __ROSEHIP_NARROW(x / y))
__ROSEHIP_BINARY(__hmax, __hmax2, __rosehip::first_is_larger(x, y) ? a : b)
__ROSEHIP_BINARY(__hmin, __hmin2, __rosehip::first_is_smaller(x, y) ? a : b)
__ROSEHIP_BINARY(__hmax_nan, __hmax2_nan, x != x ? a : y != y ? b : __hmax(a, b))
__ROSEHIP_BINARY(__hmin_nan, __hmin2_nan, x != x ? a : y != y ? b : __hmin(a, b))

#define __ROSEHIP_TERNARY(one, two, finish)                                                                            \
  __ROSEHIP_TO_ONE one(__ROSEHIP_ONE a, __ROSEHIP_ONE b, __ROSEHIP_ONE c) {                                            \
    return __ROSEHIP_NARROW(finish(__rosehip::odd_fma(__ROSEHIP_WIDEN(a), __ROSEHIP_WIDEN(b), __ROSEHIP_WIDEN(c))));   \
  }                                                                                                                    \
  __ROSEHIP_TO_TWO two(__ROSEHIP_TWO a, __ROSEHIP_TWO b, __ROSEHIP_TWO c) {                                            \
    return {one(a.x, b.x, c.x), one(a.y, b.y, c.y)};                                                                   \
  }
__ROSEHIP_TERNARY(__hfma, __hfma2, )
__ROSEHIP_TERNARY(__hfma_sat, __hfma2_sat, __rosehip::clamp_to_unit)

// Comparisons. The names that end in u are also true for a NaN. A pair gives 1.0 or 0.0 for each element, or with
// __hb one answer for both.

#define __ROSEHIP_TRUTH(truth) __ROSEHIP_NARROW((truth) ? 1.0f : 0.0f)
#define __ROSEHIP_COMPARE(name, truth)                                                                                 \
  __ROSEHIP_HOST_DEVICE__ bool __h##name(__ROSEHIP_ONE a, __ROSEHIP_ONE b) {                                           \
    float x = __ROSEHIP_WIDEN(a), y = __ROSEHIP_WIDEN(b);                                                              \
    return truth;                                                                                                      \
  }                                                                                                                    \
  __ROSEHIP_TO_TWO __h##name##2(__ROSEHIP_TWO a, __ROSEHIP_TWO b) {                                                    \
    return {__ROSEHIP_TRUTH(__h##name(a.x, b.x)), __ROSEHIP_TRUTH(__h##name(a.y, b.y))};                               \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ bool __hb##name##2(__ROSEHIP_TWO a, __ROSEHIP_TWO b) {                                       \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                                                 \
  }
__ROSEHIP_COMPARE(eq, x == y)
__ROSEHIP_COMPARE(ne, x < y || y < x)
__ROSEHIP_COMPARE(lt, x < y)
__ROSEHIP_COMPARE(le, x <= y)
__ROSEHIP_COMPARE(gt, x > y)
__ROSEHIP_COMPARE(ge, x >= y)
__ROSEHIP_COMPARE(equ, !(x < y || y < x))
__ROSEHIP_COMPARE(neu, x != y)
__ROSEHIP_COMPARE(ltu, !(x >= y))
__ROSEHIP_COMPARE(leu, !(x > y))
__ROSEHIP_COMPARE(gtu, !(x <= y))
__ROSEHIP_COMPARE(geu, !(x < y))

#define __ROSEHIP_CLASSIFY(name)                                                                                       \
  __ROSEHIP_HOST_DEVICE__ bool __h##name(__ROSEHIP_ONE a) { return __builtin_##name(__ROSEHIP_WIDEN(a)); }             \
  __ROSEHIP_TO_TWO __h##name##2(__ROSEHIP_TWO a) {                                                                     \
    return {__ROSEHIP_TRUTH(__h##name(a.x)), __ROSEHIP_TRUTH(__h##name(a.y))};                                         \
  }
__ROSEHIP_CLASSIFY(isnan)
__ROSEHIP_CLASSIFY(isinf)

// Math and atomics, which only the device has.

#if defined(__clang__) && defined(__HIP__)
#define __ROSEHIP_MATH(name) __ROSEHIP_UNARY(__ROSEHIP_DEVICE__, h##name, h2##name, __ROSEHIP_NARROW(name##f(x)))
__ROSEHIP_MATH(ceil)
__ROSEHIP_MATH(floor)
__ROSEHIP_MATH(rint)
__ROSEHIP_MATH(trunc)
__ROSEHIP_MATH(sqrt)
__ROSEHIP_MATH(rsqrt)
__ROSEHIP_MATH(sin)
__ROSEHIP_MATH(cos)
__ROSEHIP_MATH(exp)
__ROSEHIP_MATH(exp2)
__ROSEHIP_MATH(exp10)
__ROSEHIP_MATH(log)
__ROSEHIP_MATH(log2)
__ROSEHIP_MATH(log10)
__ROSEHIP_UNARY(__ROSEHIP_DEVICE__, hrcp, h2rcp, __ROSEHIP_NARROW(1 / x))

#define __ROSEHIP_ATOMIC_ADD(name, T, Bits, add)                                                                       \
  template <int = 0> __ROSEHIP_DEVICE__ T name(T *address, T value) {                                                  \
    return __rosehip::update_atomically<Bits>(address, [=](T old) { return add(old, value); });                        \
  }
__ROSEHIP_ATOMIC_ADD(atomicAdd, __ROSEHIP_ONE, unsigned short, __hadd)
__ROSEHIP_ATOMIC_ADD(atomicAdd, __ROSEHIP_TWO, unsigned, __hadd2)
__ROSEHIP_ATOMIC_ADD(unsafeAtomicAdd, __ROSEHIP_ONE, unsigned short, __hadd)
__ROSEHIP_ATOMIC_ADD(unsafeAtomicAdd, __ROSEHIP_TWO, unsigned, __hadd2)
#endif

#undef __ROSEHIP_ATOMIC_ADD
#undef __ROSEHIP_MATH
#undef __ROSEHIP_CLASSIFY
#undef __ROSEHIP_COMPARE
#undef __ROSEHIP_TRUTH
#undef __ROSEHIP_TERNARY
#undef __ROSEHIP_ARITHMETIC
#undef __ROSEHIP_BINARY
#undef __ROSEHIP_UNARY
#undef __ROSEHIP_MODE
#undef __ROSEHIP_INTEGER
#undef __ROSEHIP_FROM
#undef __ROSEHIP_TO_TWO
#undef __ROSEHIP_TO_ONE
#undef __ROSEHIP_NARROW
#undef __ROSEHIP_WIDEN
#undef __ROSEHIP_FROM_BITS
#undef __ROSEHIP_BITS
#undef __ROSEHIP_REPLACEABLE
#undef __ROSEHIP_NAME
#undef __ROSEHIP_FORMAT
#undef __ROSEHIP_TWO
#undef __ROSEHIP_ONE
