// asin, acos, atan and atan2: each is the angle of a point.
#pragma once

// The angle of (x, y), or of (-x, y) if `mirrored`, for x, y >= 0. It is measured from the nearest multiple of pi / 4.
HELPER real angle_of_point(Pair x, Pair y, bool mirrored) {
  real tan_of_eighth = R(M_SQRT2 - 1);
  bool flat = y.high <= tan_of_eighth * x.high, steep = x.high < tan_of_eighth * y.high;
  Pair t = divide(choose(flat, y, choose(steep, negate(x), normalize_pair(subtract(y, x)))),
                  choose(flat, x, choose(steep, y, add(y, x))));
  real square = t.high * t.high, base = flat ? 0 : steep ? R(0.5) : R(0.25);
  Pair rest = pair(t.high, FMA(square, FMA(t.high, POLYNOMIAL(square, ATAN_TERMS), -t.low), t.low));
  return rounded(add_ordered(multiply_by(PI, mirrored ? 1 - base : base), choose(mirrored, negate(rest), rest)));
}

HELPER Pair other_side(real x) { return square_root(normalize_pair(add_ordered(single(1), exact_product(-x, x)))); }

real OCML(asin)(real x) { return COPYSIGN(angle_of_point(other_side(x), single(ABS(x)), false), x); }
real OCML(acos)(real x) { return angle_of_point(single(ABS(x)), other_side(x), x < 0); }

real OCML(atan)(real x) { return COPYSIGN(angle_of_point(single(1), single(at_most(ABS(x), 4 / EPSILON)), false), x); }

real OCML(atan2)(real y, real x) {
  real largest = larger_magnitude(x, y);
  // Keeps sums and inverses in range.
  real unit = largest > two_to(BIAS - 3) ? R(0.125) : largest < two_to(-BIAS / 2) ? two_to(BIAS / 2) : 1;
  real across = ABS(x) * unit, up = ABS(y) * unit;
  across = largest == INF ? across == INF : largest == 0 ? 1 : across;
  up = largest == INF ? up == INF : up;
  return x != x || y != y ? x + y : COPYSIGN(angle_of_point(single(across), single(up), bits_of(x) < 0), y);
}
