// Arithmetic at nearly twice the precision of `real`, on an unevaluated sum of two. It is for finite values only.
#pragma once

typedef struct {
  real high, low;
} Pair;

HELPER Pair pair(real high, real low) { return (Pair){high, low}; }
// Adding -0 changes nothing, so the optimiser drops it.
HELPER Pair single(real x) { return pair(x, R(-0.0)); }
HELPER real rounded(Pair x) { return x.high + x.low; }
HELPER Pair choose(bool first, Pair a, Pair b) { return pair(first ? a.high : b.high, first ? a.low : b.low); }
HELPER Pair negate(Pair x) { return pair(-x.high, -x.low); }
// `factor` is a power of two, or another number that multiplies both parts exactly.
HELPER Pair times(Pair x, real factor) { return pair(x.high * factor, x.low * factor); }

// Needs |a| >= |b|, or a zero `a`.
HELPER Pair ordered_sum(real a, real b) {
  real high = a + b;
  return pair(high, b - (high - a));
}

HELPER Pair exact_sum(real a, real b) {
  real high = a + b, from_b = high - a;
  return pair(high, (a - (high - from_b)) + (b - from_b));
}

HELPER Pair exact_product(real a, real b) { return pair(a * b, FMA(a, b, -(a * b))); }

// Makes `high` the nearest real again, after cancellation.
HELPER Pair normalize_pair(Pair x) { return ordered_sum(x.high, x.low); }

HELPER Pair add(Pair a, Pair b) {
  Pair sum = exact_sum(a.high, b.high);
  return pair(sum.high, sum.low + a.low + b.low);
}

// Needs |a| >= |b|, or a zero `a`.
HELPER Pair add_ordered(Pair a, Pair b) {
  Pair sum = ordered_sum(a.high, b.high);
  return pair(sum.high, sum.low + a.low + b.low);
}

HELPER Pair subtract(Pair a, Pair b) { return add(a, negate(b)); }

HELPER Pair multiply_by(Pair a, real b) {
  Pair product = exact_product(a.high, b);
  return pair(product.high, FMA(a.low, b, product.low));
}

HELPER Pair multiply(Pair a, Pair b) {
  Pair product = multiply_by(a, b.high);
  return pair(product.high, FMA(a.high, b.low, product.low));
}

HELPER Pair divide(Pair a, Pair b) {
  real inverse = 1 / b.high, high = a.high * inverse;
  return pair(high, FMA(-high, b.low, FMA(-high, b.high, a.high) + a.low) * inverse);
}

HELPER Pair square_root(Pair x) {
  real high = SQRT(x.high);
  return pair(high, high == 0 ? 0 : (FMA(-high, high, x.high) + x.low) / (2 * high));
}
