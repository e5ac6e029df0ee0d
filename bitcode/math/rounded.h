// +, -, *, /, sqrt and fma in each rounding mode. A driver can only round to nearest, so each operation finds the sign
// of its error exactly and steps to the neighbour where the mode asks for it.
#pragma once

typedef enum { NEAREST, TOWARDS_ZERO, UPWARDS, DOWNWARDS } Mode;

// `shortfall` has the sign of the exact result minus `nearest`. Zero or NaN means that there is none.
HELPER real redirect(real nearest, real shortfall, Mode mode) {
  bool negative = bits_of(nearest) < 0;
  real outwards = negative ? -shortfall : shortfall;
  if (mode == NEAREST)
    return nearest;
  return from_bits(bits_of(nearest) + (mode == (negative ? DOWNWARDS : UPWARDS) ? outwards > 0 : -(outwards < 0)));
}

// Errors are found near 1, where they cannot underflow. A zero or an infinity stays as it is.
HELPER real rescale(real x, word n) { return scale(x, clamp_word(n, 2 * BIAS - 2)); }
HELPER real mantissa_of(real x) { return scale(x, -exponent_of(x)); }

HELPER real rounded_add(real a, real b, Mode mode) {
  Pair sum = ABS(a) >= ABS(b) ? ordered_sum(a, b) : ordered_sum(b, a);
  if (sum.high == 0)
    return mode == DOWNWARDS ? -(-a - b) : sum.high;
  return redirect(sum.high, sum.low, mode);
}

HELPER real rounded_sub(real a, real b, Mode mode) { return rounded_add(a, -b, mode); }

HELPER real rounded_mul(real a, real b, Mode mode) {
  real product = a * b, scaled = rescale(product, -exponent_of(a) - exponent_of(b));
  return redirect(product, FMA(mantissa_of(a), mantissa_of(b), -scaled), mode);
}

HELPER real rounded_div(real a, real b, Mode mode) {
  real quotient = a / b, scaled = rescale(quotient, exponent_of(b) - exponent_of(a));
  return redirect(quotient, FMA(-scaled, mantissa_of(b), mantissa_of(a)) * mantissa_of(b), mode);
}

HELPER real rounded_sqrt(real x, Mode mode) {
  word half_exponent = exponent_of(x) >> 1;
  real root = SQRT(x), scaled = scale(root, -half_exponent);
  return redirect(root, FMA(-scaled, scaled, scale(x, -2 * half_exponent)), mode);
}

// The sign of a sum of four, by growing an expansion whose parts do not overlap: its largest part decides.
HELPER real sign_of_sum(Pair first, real third, real fourth) {
  Pair a = exact_sum(third, first.low), b = exact_sum(a.high, first.high);
  Pair c = exact_sum(fourth, a.low), d = exact_sum(c.high, b.low), e = exact_sum(d.high, b.high);
  return e.high != 0 ? e.high : d.low != 0 ? d.low : c.low;
}

HELPER real fma_shortfall(real a, real b, real c, real nearest) {
  if (!is_ordinary(a) || !is_ordinary(b) || !is_finite(c))
    return 0;
  if (!is_finite(nearest))
    return -nearest;
  Pair product = exact_product(mantissa_of(a), mantissa_of(b));
  word exponent = exponent_of(a) + exponent_of(b), gap = exponent_of(c) - exponent, far = 2 * FRACTION_BITS + 8;
  // Far above the product, c is the result. Far below it, only the sign of c matters.
  if (c != 0 && gap > far)
    return product.high;
  real addend = c == 0 ? 0 : mantissa_of(c) * two_to(clamp_word(gap, far));
  return sign_of_sum(product, addend, -rescale(nearest, -exponent));
}

HELPER real rounded_fma(real a, real b, real c, Mode mode) {
  real nearest = FMA(a, b, c), shortfall = fma_shortfall(a, b, c, nearest);
  if (mode == DOWNWARDS && nearest == 0 && shortfall == 0)
    return -FMA(-a, b, -c);
  return redirect(nearest, shortfall, mode);
}

#define IN_MODE(suffix, mode)                                                                                          \
  real OCML(add_##suffix)(real a, real b) { return rounded_add(a, b, mode); }                                          \
  real OCML(sub_##suffix)(real a, real b) { return rounded_sub(a, b, mode); }                                          \
  real OCML(mul_##suffix)(real a, real b) { return rounded_mul(a, b, mode); }                                          \
  real OCML(div_##suffix)(real a, real b) { return rounded_div(a, b, mode); }                                          \
  real OCML(sqrt_##suffix)(real x) { return rounded_sqrt(x, mode); }                                                   \
  real OCML(fma_##suffix)(real a, real b, real c) { return rounded_fma(a, b, c, mode); }

IN_MODE(rte, NEAREST)
IN_MODE(rtz, TOWARDS_ZERO)
IN_MODE(rtp, UPWARDS)
IN_MODE(rtn, DOWNWARDS)
