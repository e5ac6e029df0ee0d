// Bessel functions. J and Y oscillate, so outside the pieces their error is small only beside their envelope.
#pragma once

#if FRACTION_BITS == 23
#include "bessel_pieces.h"
#define PIECE_OR(from, piece, x, otherwise) (x >= from && x <= PIECES_TO ? piece(x) : otherwise)
#else
#define PIECE_OR(from, piece, x, otherwise) (otherwise)
#endif

#define HANKEL_FROM 4
#define I_FAR_FROM 12

// J or Y of order 0 or 1 for x >= HANKEL_FROM, in Hankel's form. The phase is never formed, as it would lose x's bits.
#include "../primitives.h"

HELPER real hankel(int order, bool second_kind, real x) {
  real u = 8 / x - 1;
  real p = order ? POLYNOMIAL(u, P1_TERMS) : POLYNOMIAL(u, P0_TERMS);
  real q = order ? POLYNOMIAL(u, Q1_TERMS) : POLYNOMIAL(u, Q0_TERMS);
  real c, s = OCML(sincos)(x, &c);
  real cosine = order ? s - c : s + c, sine = order ? -s - c : s - c;
  real wave = second_kind ? FMA(p, sine, q * cosine) : FMA(p, cosine, -q * sine);
  return x == INF ? 0 : wave * R(M_2_SQRTPI / 2) / SQRT(x);
}

HELPER real centred_square(real x) { return FMA(x, x / 8, -1); }
HELPER real j0_near(real x) { return ABS(x) < TINY ? 1 : POLYNOMIAL(centred_square(x), J0_TERMS); }
HELPER real j1_near(real x) { return x * (ABS(x) < TINY ? R(0.5) : POLYNOMIAL(centred_square(x), J1_TERMS)); }

HELPER real y0_near(real x) {
  return FMA(R(M_2_PI) * OCML(log)(x), j0_near(x), POLYNOMIAL(centred_square(x), Y0_TERMS));
}

HELPER real y1_near(real x) {
  real regular = FMA(R(M_2_PI) * OCML(log)(x), j1_near(x), x * POLYNOMIAL(centred_square(x), Y1_TERMS));
  return x == 0 ? -INF : regular - R(M_2_PI) / x;
}

CALLED real OCML(j0)(real x) {
  real a = ABS(x);
  return PIECE_OR(J0_PIECES_FROM, j0_piece, a, a < HANKEL_FROM ? j0_near(a) : hankel(0, false, a));
}

CALLED real OCML(j1)(real x) {
  real a = ABS(x);
  return PIECE_OR(J1_PIECES_FROM, j1_piece, a, a < HANKEL_FROM ? j1_near(a) : hankel(1, false, a)) * COPYSIGN(1, x);
}

CALLED real OCML(y0)(real x) {
  return PIECE_OR(Y0_PIECES_FROM, y0_piece, x, x >= HANKEL_FROM ? hankel(0, true, x) : y0_near(x));
}

CALLED real OCML(y1)(real x) {
  return PIECE_OR(Y1_PIECES_FROM, y1_piece, x, x >= HANKEL_FROM ? hankel(1, true, x) : y1_near(x));
}

// Steps from orders 0 and 1 up to `order`. That is stable for Y, and for J while the order is below x.
HELPER real recur_upwards(uint order, real x, real previous, real current) {
  for (uint k = 1; k < order && is_finite(current); k++) {
    real next = FMA(2 * R(k) / x, current, -previous);
    previous = current;
    current = next;
  }
  return order ? current : previous;
}

// J for an order above x > 0. The ratios J(k) / J(k - 1) are stable downwards, from an order where J is negligible.
HELPER real recur_downwards(uint order, real x, real j0, real j1) {
  real ratio = 0, product = 1;
  for (uint k = order + 12 + (uint)SQRT(R(order) * FRACTION_BITS); k > 1 && product != 0; k--) {
    real denominator = FMA(-x, ratio, 2 * R(k));
    ratio = x / (denominator == 0 ? EPSILON : denominator);
    product *= k <= order ? ratio : 1;
  }
  // J0 and J1 have no zero in common, and the larger is the more accurate.
  return ABS(j1) > ABS(j0) ? product * j1 : product * (x / FMA(-x, ratio, 2) * j0);
}

HELPER uint magnitude_of_order(int n) { return n < 0 ? -(uint)n : n; }

real SUFFIXED(__rosehip_jn)(int n, real x) {
  uint order = magnitude_of_order(n);
  real a = ABS(x), j0 = OCML(j0)(a), j1 = OCML(j1)(a);
  real result = order > 1 && order > a ? recur_downwards(order, a, j0, j1) : recur_upwards(order, a, j0, j1);
  return order & 1 && (n < 0) != (bits_of(x) < 0) ? -result : result;
}

real SUFFIXED(__rosehip_yn)(int n, real x) {
  real result = recur_upwards(magnitude_of_order(n), x, OCML(y0)(x), OCML(y1)(x));
  return n < 0 && n & 1 ? -result : result;
}

// I of order 0 or 1 for x >= 0. The power series has only positive terms, summed as pairs since x^2 is raised high.
HELPER real modified_bessel(int order, real x) {
  if (x >= I_FAR_FROM) {
    real u = 24 / x - 1, factor = order ? POLYNOMIAL(u, I1_FAR_TERMS) : POLYNOMIAL(u, I0_FAR_TERMS);
    return x == INF ? x : exp_times(single(x), divide(single(factor), square_root(single(at_most(x, EXP_LIMIT)))));
  }
  Pair quarter_square = exact_product(x / 2, x / 2), sum = single(1);
#pragma nounroll
  for (int k = 10 + FRACTION_BITS / 2; k > 0; k--)
    sum = add(single(1), divide(multiply(sum, quarter_square), single(k * (k + order))));
  return order ? rounded(multiply_by(sum, x)) / 2 : rounded(sum);
}

real OCML(i0)(real x) { return modified_bessel(0, ABS(x)); }
real OCML(i1)(real x) { return COPYSIGN(modified_bessel(1, ABS(x)), x); }
