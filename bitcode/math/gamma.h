// tgamma and lgamma, both from log|gamma(x)| as a pair.
#pragma once

#define STIRLING_FROM 8

// For x > -1/2. The recurrence moves x to 2 + t with |t| <= 1/2, and gathers its factors.
HELPER Pair log_gamma_near(real x) {
  Nearest n = nearest_integer(x, 1);
  real t = x - n.value;
  Pair factors = choose(n.integer == 0, multiply_by(ordered_sum(1, x), ABS(x)), single(n.integer == 1 ? x : 1));
#pragma nounroll
  for (real factor = x - 1; factor > t + R(1.5); factor -= 1)
    factors = multiply_by(factors, factor);
  Pair series = add_ordered(LGAMMA_QUADRATIC, single(t * POLYNOMIAL(t, LGAMMA_TERMS)));
  series = multiply_by(add_ordered(LGAMMA_LINEAR, multiply_by(series, t)), t);
  return add(series, times(log_of_pair(factors), n.integer < 2 ? -1 : 1));
}

HELPER Pair log_gamma_far(real x) {
  Pair leading = multiply(exact_sum(x, R(-0.5)), add(precise_log(x), single(-1)));
  real remainder = POLYNOMIAL(1 / (x * x), STIRLING_TERMS) / x;
  return add(leading, add(LN_SQRT_2PI, exact_sum(R(-0.5), remainder)));
}

// For a finite x that is not a pole. A negative x is reflected.
HELPER Pair log_gamma(real x) {
  bool reflected = x <= R(-0.5);
  real a = reflected ? -x : x;
  Pair result = a < STIRLING_FROM ? log_gamma_near(a) : log_gamma_far(a);
  if (reflected)
    result = subtract(LN_PI, add(result, log_of_pair(exact_product(a, ABS(OCML(sinpi)(a))))));
  return result;
}

HELPER bool is_pole(real x) { return x <= 0 && is_whole(x); }

real OCML(lgamma)(real x) {
  if (is_pole(x) || !is_finite(x))
    return x != x ? x : INF;
  Pair result = log_gamma(x);
  return is_finite(result.high) ? rounded(result) : INF;
}

real OCML(tgamma)(real x) {
  if (is_pole(x) || x != x)
    return x == 0 ? 1 / x : NOT_A_NUMBER;
  real magnitude = exp_of_pair(normalize_pair(log_gamma(at_most(x, EXP_LIMIT))));
  return x < 0 && !is_whole(__builtin_elementwise_floor(x) / 2) ? -magnitude : magnitude;
}
