// References in long double for the functions that the C library lacks.
#pragma once
#include "accuracy.h"
#include <cfenv>

using Exact = long double;

inline Exact sinpi_exact(Exact x) {
  Exact turn = remainderl(x, 2), folded = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(M_PIl * folded);
}

inline Exact cospi_exact(Exact x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

inline Exact length_exact(Exact x, Exact y, Exact z, Exact w) { return hypotl(hypotl(x, y), hypotl(z, w)); }

inline Exact erfcx_exact(Exact x) {
  if (!(x > 8))
    return x < -100 ? INFINITY : expl(x * x) * (1 + fmal(x, x, -(x * x))) * erfcl(x);
  Exact fraction = x;
  for (int k = 60; k > 0; k--)
    fraction = x + k / 2.0L / fraction;
  return M_2_SQRTPIl / 2 / fraction;
}

// The product with sqrt(1/2) is kept to twice the precision, since erfc magnifies its error.
inline Exact normcdf_exact(Exact x) {
  Exact root = M_SQRT1_2l, scaled = -x * root;
  Exact lost = fmal(-x, root, -scaled) - x * fmal(-root, root, 0.5L) / (2 * root);
  return (erfcl(scaled) - (std::isfinite(x) ? lost * M_2_SQRTPIl * expl(-scaled * scaled) : 0)) / 2;
}

inline Exact erfcinv_exact(Exact y);

inline Exact erfinv_exact(Exact y) {
  if (!(fabsl(y) <= 0.5))
    return y != y ? y : copysignl(erfcinv_exact(1 - fabsl(y)), y);
  Exact x = y;
  if (y == 0)
    return y;
  for (int step = 0; step < 6; step++)
    x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
  return x;
}

inline Exact erfcinv_exact(Exact y) {
  if (!(y > 0 && y < 2))
    return y == 0 ? INFINITY : y == 2 ? -INFINITY : NAN;
  if (y >= 0.5)
    return erfinv_exact(1 - y);
  Exact x = sqrtl(-logl(y));
  for (int step = 0; step < 8; step++)
    x += logl(erfcl(x) / y) * erfcl(x) * expl(x * x) / M_2_SQRTPIl;
  return x;
}

inline Exact bessel_i_exact(int order, Exact x) {
  if (!(fabsl(x) < 800))
    return x != x ? x : order ? x * INFINITY : INFINITY;
  Exact term = order ? x / 2 : 1, sum = term;
  for (int k = 1; fabsl(term) > fabsl(sum) * 1e-22L; k++)
    sum += term *= x * x / 4 / (k * (k + order));
  return sum;
}

// Where J and Y oscillate, errors are measured beside their envelope.
inline Exact oscillating(Exact value, int order, Exact x) {
  error_scale = fabsl(x) > std::abs(order) + 0.5 ? sqrtl(M_2_PIl / fabsl(x)) : 0;
  return value;
}

// Orders 0 and 1 in float are held to their own value up to 8.
template <class T> Exact oscillating_beyond_8(Exact value, int order, T x) {
  return oscillating(value, order, sizeof x == sizeof(float) && fabsl(x) <= 8 ? 0 : x);
}

// Between the negative poles lgamma crosses zero, where its error is absolute.
inline Exact lgamma_exact(Exact x) {
  error_scale = x < 0;
  return lgammal(x);
}

template <class T, class Operation> T in_mode(int mode, T x, T y, T z, Operation operation) {
  volatile T a = x, b = y, c = z;
  std::fesetround(mode);
  volatile T result = operation(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}
