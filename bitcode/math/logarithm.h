// log, log2, log10 and log1p. With x = 2^n (1 + f) and s = f / (2 + f), log(x) is n log(2) + 2 atanh(s).
#pragma once

typedef struct {
  // Between sqrt(1/2) - 1 and sqrt(2) - 1.
  real f;
  word n;
} Decomposed;

HELPER Decomposed decompose(real x) {
  bool denormal = x < SMALLEST_NORMAL;
  unsigned_word bits = bits_of(denormal ? x * two_to(FRACTION_BITS) : x);
  word n = (word)(bits - bits_of(SQRT_HALF.high)) >> FRACTION_BITS;
  return (Decomposed){from_bits(bits - ((unsigned_word)n << FRACTION_BITS)) - 1, denormal ? n - FRACTION_BITS : n};
}

// log(1 + f) - f.
HELPER real log_correction(real f) {
  real s = f / (2 + f);
  return s * FMA(s * s, POLYNOMIAL(s * s, LOG_TERMS), -f);
}

HELPER real or_special_log(real x, real result) {
  return x > 0 ? (x < INF ? result : x) : x == 0 ? -INF : NOT_A_NUMBER;
}

real OCML(log)(real x) {
  Decomposed d = decompose(x);
  real n = (int)d.n;
  return or_special_log(x, FMA(n, LN_2.high, d.f + FMA(n, LN_2.low, log_correction(d.f))));
}

real OCML(log2)(real x) {
  Decomposed d = decompose(x);
  real fraction = FMA(d.f, LOG2_E.high, FMA(log_correction(d.f), LOG2_E.high, d.f * LOG2_E.low));
  return or_special_log(x, (int)d.n + fraction);
}

// About ten bits more than a real holds, which pow needs.
HELPER Pair log_of_parts(Pair f, word n) {
  Pair s = divide(f, add_ordered(single(2), f)), square = multiply(s, s);
  Pair series = add_ordered(times(THIRD, 2), single(square.high * POLYNOMIAL(square.high, PAIR_LOG_TERMS)));
  Pair fraction = add_ordered(times(s, 2), multiply(multiply(s, square), series));
  return add_ordered(multiply_by(LN_2, (int)n), fraction);
}

HELPER Pair precise_log(real x) {
  Decomposed d = decompose(x);
  return log_of_parts(single(d.f), d.n);
}

HELPER Pair log_of_pair(Pair x) {
  Decomposed d = decompose(x.high);
  return log_of_parts(ordered_sum(d.f, scale(x.low, -d.n)), d.n);
}

real OCML(log10)(real x) { return or_special_log(x, rounded(multiply(precise_log(x), LOG10_E))); }

real OCML(log1p)(real x) {
  return pick(ABS(x) < EPSILON / 4, x, or_special_log(1 + x, rounded(log_of_pair(exact_sum(1, x)))));
}
