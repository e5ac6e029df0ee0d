// The bits of a `real`, and the macros that every family uses.
#pragma once

#define HELPER static inline __attribute__((always_inline))
#define OCML(name) SUFFIXED(__ocml_##name)

#define R(constant) ((real)(constant))
#define INF R(INFINITY)
#define NOT_A_NUMBER R(__builtin_nanf(""))

#define FMA(a, b, c) __builtin_elementwise_fma(R(a), R(b), R(c))
#define ABS(x) __builtin_elementwise_abs(x)
#define SQRT(x) __builtin_elementwise_sqrt(x)
#define COPYSIGN(x, sign) __builtin_elementwise_copysign(R(x), R(sign))

#define POLYNOMIAL(x, ...)                                                                                             \
  ({                                                                                                                   \
    const real terms[] = {__VA_ARGS__}, variable = (x);                                                                \
    const int last = sizeof terms / sizeof(real) - 1;                                                                  \
    real horner = terms[last];                                                                                         \
    _Pragma("unroll") for (int i = last - 1; i >= 0; i--) horner = FMA(horner, variable, terms[i]);                    \
    horner;                                                                                                            \
  })

HELPER word bits_of(real x) { return __builtin_astype(x, word); }
HELPER real from_bits(word bits) { return __builtin_astype(bits, real); }

// `n` must be the exponent of a normal number.
HELPER real two_to(word n) { return from_bits(((unsigned_word)n + BIAS) << FRACTION_BITS); }

#define EPSILON two_to(-FRACTION_BITS)
#define SMALLEST_NORMAL two_to(1 - BIAS)
// Below this, x^2 is lost beside 1.
#define TINY two_to(-FRACTION_BITS / 2 - 2)

HELPER bool is_finite(real x) { return ABS(x) < INF; }
HELPER bool is_ordinary(real x) { return is_finite(x) && x != 0; }

// Unlike ?:, this works out both values and leaves no branch, which a warp would have to run with masks.
HELPER real pick(bool first, real a, real b) { return first ? a : b; }

// These keep a NaN.
HELPER real at_most(real x, real limit) { return x > limit ? limit : x; }
HELPER real at_least(real x, real limit) { return x < limit ? limit : x; }

HELPER word clamp_word(word n, word limit) { return n > limit ? limit : n < -limit ? -limit : n; }

// x * 2^n for |n| < 2 * BIAS - 1. It rounds once where x is near 1.
HELPER real scale(real x, word n) { return x * two_to(n >> 1) * two_to(n - (n >> 1)); }

// The exponent of an ordinary number, which may be denormal.
HELPER word exponent_of(real x) {
  bool denormal = ABS(x) < SMALLEST_NORMAL;
  word bits = bits_of(ABS(x) * (denormal ? two_to(FRACTION_BITS) : 1));
  return (bits >> FRACTION_BITS) - (denormal ? BIAS + FRACTION_BITS : BIAS);
}

typedef struct {
  real value;
  word integer;
} Nearest;

// The integer nearest to a * b, which must be under 2^(FRACTION_BITS - 1). The sum leaves it in the lowest bits.
HELPER Nearest nearest_integer(real a, real b) {
  real shift = R(1.5) * two_to(FRACTION_BITS), shifted = FMA(a, b, shift);
  return (Nearest){shifted - shift, (word)((unsigned_word)bits_of(shifted) - (unsigned_word)bits_of(shift))};
}
