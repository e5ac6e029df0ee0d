// Powers, roots and the lengths of vectors.
#pragma once

HELPER bool is_whole(real x) { return __builtin_elementwise_trunc(x) == x; }

// |x|^y where x is zero, infinite or NaN.
HELPER real extreme_power(real x, real y) { return pick(x != x || y != y, x + y, (x == 0) == (y < 0) ? INF : 0); }

// |x|^y, from log|x| times y.
HELPER real magnitude_power(real x, real y, Pair exponent) {
  return pick(is_ordinary(x), exp_of_pair(exponent), extreme_power(x, y));
}

real OCML(pow)(real x, real y) {
  // Nearly always a constant when true, and then all the rest goes.
  if (y == 2)
    return x * x;
  real result = exp_of_pair(multiply_by(precise_log(ABS(x)), y));
  if (__builtin_expect(x > 0 && x < INF && is_finite(y), 1))
    return result;
  bool whole = is_whole(y), odd = whole && !is_whole(y / 2);
  result = pick(is_ordinary(x), result, extreme_power(x, y));
  result = pick(odd, COPYSIGN(result, x), pick(x < 0 && x > -INF && !whole, NOT_A_NUMBER, result));
  return pick(y == 0 || x == 1 || (x == -1 && ABS(y) == INF), 1, result);
}

real OCML(pown)(real x, int n) {
  if (n >= 0 && n <= 3)
    return n == 0 ? 1 : n == 1 ? x : n == 2 ? x * x : x * x * x;
  real result = magnitude_power(x, n, multiply(precise_log(ABS(x)), exact_sum(n & ~0xff, n & 0xff)));
  return n & 1 ? COPYSIGN(result, x) : result;
}

real OCML(rsqrt)(real x) { return 1 / SQRT(x); }

HELPER real cube_root_power(real x, real sign) {
  return COPYSIGN(magnitude_power(x, sign, multiply(precise_log(ABS(x)), times(THIRD, sign))), x);
}
real OCML(cbrt)(real x) { return cube_root_power(x, 1); }
real OCML(rcbrt)(real x) { return cube_root_power(x, -1); }

HELPER real larger_magnitude(real a, real b) { return ABS(a) > ABS(b) || b != b ? ABS(a) : ABS(b); }

HELPER Pair add_square(Pair sum, real x) { return add(sum, exact_product(x, x)); }

// The length of a vector of 2 to 4 elements, or its inverse. An infinite element wins over a NaN.
HELPER real vector_length(int count, real a, real b, real c, real d, bool inverse) {
  real largest = larger_magnitude(a, b);
  largest = count > 2 ? larger_magnitude(largest, larger_magnitude(c, d)) : largest;
  word exponent = clamp_word(exponent_of(largest), BIAS - 1);
  real unit = two_to(-exponent);
  Pair squares = add_square(exact_product(a * unit, a * unit), b * unit);
  squares = count > 2 ? add_square(squares, c * unit) : squares;
  squares = count > 3 ? add_square(squares, d * unit) : squares;
  Pair root = square_root(squares);
  if (!inverse)
    return largest == INF ? INF : rounded(root) * two_to(exponent);
  return largest == INF ? 0 : root.high == 0 ? INF : rounded(divide(single(1), root)) * unit;
}

real OCML(hypot)(real a, real b) { return vector_length(2, a, b, 0, 0, false); }
real OCML(len3)(real a, real b, real c) { return vector_length(3, a, b, c, 0, false); }
real OCML(len4)(real a, real b, real c, real d) { return vector_length(4, a, b, c, d, false); }
real OCML(rhypot)(real a, real b) { return vector_length(2, a, b, 0, 0, true); }
real OCML(rlen3)(real a, real b, real c) { return vector_length(3, a, b, c, 0, true); }
real OCML(rlen4)(real a, real b, real c, real d) { return vector_length(4, a, b, c, d, true); }
