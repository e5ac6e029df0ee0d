// The error function, the normal distribution and their inverses. The tails all come from erfcx(x) = exp(x^2) erfc(x).
#pragma once

// erfc has underflowed well before this.
#define TAIL_LIMIT 32

// For 0 <= x <= 1 / EPSILON.
HELPER Pair scaled_tail(real x) {
  real q = rounded(divide(exact_sum(x, -3), exact_sum(x, 3)));
  return divide(ordered_sum(R(1.25), POLYNOMIAL(q, ERFCX_TERMS)), exact_sum(1, 2 * x));
}

// factor * erfc(x), where the factor is a power of two.
HELPER real tail(Pair x, real factor) {
  bool negative = x.high < 0;
  x = choose(ABS(x.high) > TAIL_LIMIT, single(TAIL_LIMIT), x);
  real upper = exp_times(negate(multiply(x, x)), times(scaled_tail(ABS(x.high)), factor));
  return negative ? 2 * factor - upper : upper;
}

real OCML(erfc)(real x) { return tail(single(x), 1); }
real OCML(ncdf)(real x) { return tail(multiply_by(SQRT_HALF, -x), R(0.5)); }

// Beside 1, the tail needs neither extra precision nor a division.
real OCML(erf)(real x) {
  real a = at_most(ABS(x), ERF_LIMIT);
  real upper = bounded_exp(FMA(-a, a, POLYNOMIAL(a - R(1 + ERF_LIMIT) / 2, ERF_TAIL_TERMS)));
  return pick(a < 1, FMA(x, POLYNOMIAL(x * x, ERF_TERMS), x), COPYSIGN(1 - upper, x));
}

real OCML(erfcx)(real x) {
  if (x > 1 / EPSILON)
    return R(M_2_SQRTPI / 2) / x;
  real upper = rounded(scaled_tail(at_most(ABS(x), 1 / EPSILON)));
  return x < 0 ? FMA(2, exp_of_pair(exact_product(x, x)), -upper) : upper;
}

// For |y| <= 1/2.
HELPER real central_inverse(real y) { return COPYSIGN(FMA(y, POLYNOMIAL(y * y, ERFINV_TERMS), y), y); }

// The x >= 0.47 whose erfc is y <= 1/2, by Newton's method on log(erfc(x)) from the asymptotic solution.
HELPER real tail_inverse(real y) {
  Pair target = precise_log(y);
  real x = SQRT(-target.high - OCML(log)(FMA(-PI.high, target.high, R(0.36))) / 2);
#pragma nounroll
  for (int step = 0; step < (FRACTION_BITS > 23 ? 3 : 2); step++) {
    real scaled = rounded(scaled_tail(x));
    real miss = rounded(subtract(subtract(single(OCML(log)(scaled)), exact_product(x, x)), target));
    real newton = miss * scaled * R(1 / M_2_SQRTPI);
    // Halley's correction: the ratio of the second derivative to the first is known from the same values.
    x += newton / FMA(newton, R(M_2_SQRTPI / 2) / scaled - x, 1);
  }
  return y > 0 ? x : y == 0 ? INF : NOT_A_NUMBER;
}

real OCML(erfinv)(real y) { return ABS(y) <= R(0.5) ? central_inverse(y) : COPYSIGN(tail_inverse(1 - ABS(y)), y); }

real OCML(erfcinv)(real y) {
  return ABS(1 - y) < R(0.5) ? central_inverse(1 - y) : COPYSIGN(tail_inverse(y < 1 ? y : 2 - y), 1 - y);
}

real OCML(ncdfinv)(real p) { return FMA(-R(M_SQRT2), OCML(erfcinv)(2 * p), 0); }
