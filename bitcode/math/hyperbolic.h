// The hyperbolic functions and their inverses, from their definitions in exp and log.
#pragma once

// (exp|x| + sign * exp(-|x|)) / 2.
HELPER real half_sum_of_exponentials(real x, real sign) {
  Exponential e = exponential(single(at_most(ABS(x), EXP_LIMIT)));
  Pair rising = mantissa_of_exponential(e);
  Pair falling = divide(single(sign * two_to(clamp_word(-2 * e.exponent, 2 * FRACTION_BITS))), rising);
  return scale(rounded(add(rising, falling)), e.exponent - 1);
}

real OCML(cosh)(real x) { return half_sum_of_exponentials(x, 1); }
real OCML(sinh)(real x) { return pick(ABS(x) < TINY, x, COPYSIGN(half_sum_of_exponentials(x, -1), x)); }

// With exp(2|x|) = 2^n (1 + u), this is (u + 1 - 2^-n) / (u + 1 + 2^-n). Beyond the limit it rounds to 1.
real OCML(tanh)(real x) {
  real twice = at_most(2 * ABS(x), (FRACTION_BITS + 4) * LN_2.high);
  Nearest n = nearest_integer(twice, LOG2_E.high);
  real r = FMA(n.value, -LN_2.low, FMA(n.value, -LN_2.high, twice)), inverse = two_to(-n.integer);
  Pair u = ordered_sum(r, r * r * FMA(r, POLYNOMIAL(r, EXPM1_TERMS), R(0.5)));
  Pair above = add_ordered(ordered_sum(1, -inverse), u), below = add_ordered(ordered_sum(1, inverse), u);
  return COPYSIGN(rounded(divide(above, below)), x);
}

// log(x + sqrt(x^2 + offset)) for x > 0, which is log(2x) once the offset is lost.
HELPER real log_of_sum_with_root(real x, real offset) {
  bool large = x > 1 / TINY;
  Pair root = square_root(normalize_pair(add(exact_product(x, x), single(offset))));
  Pair logarithm = log_of_pair(choose(large, single(x), add(single(x), root)));
  return x < INF ? rounded(add_ordered(logarithm, choose(large, LN_2, single(0)))) : x;
}

real OCML(asinh)(real x) { return ABS(x) < TINY ? x : COPYSIGN(log_of_sum_with_root(ABS(x), 1), x); }
real OCML(acosh)(real x) { return x < 1 ? NOT_A_NUMBER : log_of_sum_with_root(x, -1); }

real OCML(atanh)(real x) {
  real a = ABS(x), result = rounded(log_of_pair(divide(ordered_sum(1, a), ordered_sum(1, -a)))) / 2;
  return a < TINY ? x : COPYSIGN(a < 1 ? result : a == 1 ? INF : NOT_A_NUMBER, x);
}
