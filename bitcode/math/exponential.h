// exp, exp2, exp10 and expm1. Each splits off a power of two, which leaves exp(r) for |r| <= ln(2) / 2.
#pragma once

HELPER real clamp_magnitude(real x, real limit) { return at_least(at_most(x, limit), -limit); }

HELPER real exp_of_reduced(real r) { return FMA(r, FMA(r, POLYNOMIAL(r, EXP_TERMS), 1), 1); }

real OCML(exp)(real x) {
  x = clamp_magnitude(x, EXP_LIMIT);
  Nearest n = nearest_integer(x, LOG2_E.high);
  return scale(exp_of_reduced(FMA(n.value, -LN_2.low, FMA(n.value, -LN_2.high, x))), n.integer);
}

// For an x whose result is a normal number.
HELPER real bounded_exp(real x) {
  Nearest n = nearest_integer(x, LOG2_E.high);
  return exp_of_reduced(FMA(n.value, -LN_2.low, FMA(n.value, -LN_2.high, x))) * two_to(n.integer);
}

real OCML(exp2)(real x) {
  x = clamp_magnitude(x, EXP_LIMIT * LOG2_E.high);
  Nearest n = nearest_integer(x, 1);
  return scale(exp_of_reduced((x - n.value) * LN_2.high), n.integer);
}

// The value 2^exponent * (1 + excess).
typedef struct {
  Pair excess;
  word exponent;
} Exponential;

// Needs |x| <= EXP_LIMIT, give or take a little.
HELPER Exponential exponential(Pair x) {
  Nearest n = nearest_integer(x.high, LOG2_E.high);
  Pair r = ordered_sum(FMA(n.value, -LN_2.high, x.high), FMA(n.value, -LN_2.low, x.low));
  Pair half_square = exact_product(r.high, r.high / 2), sum = ordered_sum(r.high, half_square.high);
  real rest = FMA(r.low, sum.high, r.low) + half_square.low + sum.low;
  return (Exponential){ordered_sum(sum.high, FMA(2 * half_square.high * r.high, POLYNOMIAL(r.high, EXPM1_TERMS), rest)),
                       n.integer};
}

HELPER Pair mantissa_of_exponential(Exponential e) { return add_ordered(single(1), e.excess); }

HELPER Exponential clamped_exponential(Pair x) {
  return exponential(choose(ABS(x.high) > EXP_LIMIT, single(COPYSIGN(EXP_LIMIT, x.high)), x));
}

// Close enough to correctly rounded that a result which a real can hold comes out exactly.
HELPER real exp_of_pair(Pair x) {
  Exponential e = clamped_exponential(x);
  return scale(rounded(mantissa_of_exponential(e)), e.exponent);
}

// factor * exp(x), where exp(x) alone might leave the range.
HELPER real exp_times(Pair x, Pair factor) {
  Exponential e = clamped_exponential(x);
  return scale(rounded(multiply(mantissa_of_exponential(e), factor)), e.exponent);
}

real OCML(exp10)(real x) { return exp_of_pair(multiply_by(LN_10, x)); }

// exp(x) - 1 is this times 2^exponent.
HELPER Pair less_one(Exponential e) {
  return add(exact_sum(1, -two_to(clamp_word(-e.exponent, 2 * FRACTION_BITS))), e.excess);
}

real OCML(expm1)(real x) {
  Exponential e = exponential(single(at_least(at_most(x, EXP_LIMIT), -FRACTION_BITS)));
  return pick(x == 0, x, scale(rounded(less_one(e)), e.exponent));
}
