// sin, cos and tan, in radians and in half turns. An angle is some quarter turns and a rest of at most pi / 4.
#pragma once

typedef struct {
  Pair rest;
  word quarters;
} Angle;

HELPER Angle from_radians(real x) {
  Nearest n = nearest_integer(x, R(M_2_PI));
  Pair second = exact_product(n.value, -PI.low / 2);
  // The first term is exact, and too coarse for the sum to lose any of it even where it is the smaller.
  Pair rest = ordered_sum(FMA(n.value, -PI.high / 2, x), second.high);
  return (Angle){pair(rest.high, FMA(n.value, -PI_REST / 2, rest.low + second.low)), n.integer};
}

HELPER Angle from_half_turns(real x) {
  real within_turn = FMA(__builtin_elementwise_trunc(x / 2), -2, x);
  Nearest n = nearest_integer(within_turn, 2);
  return (Angle){multiply_by(PI, FMA(n.value, R(-0.5), within_turn)), n.integer};
}

// The low parts of these two are small beside the high ones, but not as small as a normalised pair's.
HELPER Pair sine_of_rest(Pair r) {
  real square = r.high * r.high;
  return pair(r.high, FMA(square, FMA(r.high, POLYNOMIAL(square, SIN_TERMS), r.low * R(-0.5)), r.low));
}

HELPER Pair cosine_of_rest(Pair r) {
  real square = r.high * r.high, minus_half = r.high * R(-0.5), high = FMA(r.high, minus_half, 1);
  real error = FMA(-r.high, r.low, FMA(r.high, minus_half, 1 - high));
  return pair(high, FMA(square * square, POLYNOMIAL(square, COS_TERMS), error));
}

// The sine of the angle plus `more` quarter turns.
HELPER real sine(Angle angle, word more) {
  unsigned_word quarters = (unsigned_word)angle.quarters + more;
  real magnitude = pick(quarters & 1, rounded(cosine_of_rest(angle.rest)), rounded(sine_of_rest(angle.rest)));
  return from_bits(bits_of(magnitude) ^ (quarters & 2) << (8 * sizeof(real) - 2));
}

HELPER real tangent(Angle angle) {
  Pair s = normalize_pair(sine_of_rest(angle.rest)), c = normalize_pair(cosine_of_rest(angle.rest));
  bool odd = angle.quarters & 1;
  return rounded(divide(choose(odd, negate(c), s), choose(odd, s, c)));
}

// Huge angles need hundreds of bits of pi. They are rare, so they go to a call and not into every kernel.
HELPER bool is_huge_angle(real x) { return __builtin_expect(ABS(x) > ANGLE_LIMIT, 0); }

#include "huge_angles.h"

real OCML(sin)(real x) {
  real result = pick(x == 0, x, sine(from_radians(x), 0));
  return is_huge_angle(x) ? huge_sine(x, 0) : result;
}

real OCML(cos)(real x) {
  real result = sine(from_radians(x), 1);
  return is_huge_angle(x) ? huge_sine(x, 1) : result;
}

real OCML(sincos)(real x, private real *cosine) {
  *cosine = OCML(cos)(x);
  return OCML(sin)(x);
}

real OCML(tan)(real x) {
  real result = pick(x == 0, x, tangent(from_radians(x)));
  return is_huge_angle(x) ? huge_tangent(x) : result;
}

real OCML(sinpi)(real x) {
  real result = sine(from_half_turns(x), 0);
  return result == 0 ? COPYSIGN(0, x) : result;
}

real OCML(cospi)(real x) { return sine(from_half_turns(x), 1) + 0; }

real OCML(sincospi)(real x, private real *cosine) {
  *cosine = OCML(cospi)(x);
  return OCML(sinpi)(x);
}
