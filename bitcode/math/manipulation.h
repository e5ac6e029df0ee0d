// Functions with exact results: parts of a number, neighbours and remainders.
#pragma once

int OCML(ilogb)(real x) { return is_ordinary(x) ? (int)exponent_of(x) : ABS(x) == INF ? INT_MAX : INT_MIN; }

real OCML(logb)(real x) { return is_ordinary(x) ? (int)exponent_of(x) : x == 0 ? -INF : ABS(x); }

real OCML(ldexp)(real x, int n) {
  word exponent = exponent_of(x), wanted = clamp_word(exponent + clamp_word(n, 4 * BIAS), 2 * BIAS - 2);
  return is_ordinary(x) ? scale(scale(x, -exponent), wanted) : x;
}

real OCML(frexp)(real x, private int *exponent) {
  *exponent = is_ordinary(x) ? (int)exponent_of(x) + 1 : 0;
  return scale(x, -*exponent);
}

real OCML(modf)(real x, private real *whole) {
  *whole = __builtin_elementwise_trunc(x);
  return COPYSIGN(ABS(x) == INF ? 0 : x - *whole, x);
}

real OCML(fdim)(real x, real y) { return x <= y ? 0 : x - y; }

real OCML(nextafter)(real x, real y) {
  real next = x == 0 ? COPYSIGN(from_bits(1), y) : from_bits(bits_of(x) + ((x < y) == (x > 0) ? 1 : -1));
  return x == y ? y : x != x || y != y ? x + y : next;
}

// `x` modulo `y` for finite x >= 0 and y > 0. Each round takes away as many bits as a quotient can hold exactly.
HELPER real positive_remainder(real x, real y) {
  word y_exponent = exponent_of(y);
  real divisor = scale(y, -y_exponent);
  while (x >= y) {
    word shift = exponent_of(x) - (FRACTION_BITS - 3);
    shift = shift > y_exponent ? shift : y_exponent;
    real scaled = scale(x, -shift);
    real rest = FMA(-nearest_integer(scaled / divisor, 1).value, divisor, scaled);
    x = scale(rest < 0 ? rest + divisor : rest, shift);
  }
  return x;
}

HELPER bool has_remainder(real x, real y) { return is_finite(x) && ABS(y) > 0; }

real OCML(fmod)(real x, real y) {
  return has_remainder(x, y) ? COPYSIGN(positive_remainder(ABS(x), ABS(y)), x) : NOT_A_NUMBER;
}

// Gives the lowest three bits of the quotient, as glibc does.
real OCML(remquo)(real x, real y, private int *quotient) {
  *quotient = 0;
  if (!has_remainder(x, y))
    return NOT_A_NUMBER;
  real divisor = ABS(y), rest = positive_remainder(ABS(x), 8 * divisor);
  int count = 0;
#pragma unroll
  for (int bit = 4; bit; bit >>= 1) {
    bool fits = rest >= bit * divisor;
    rest = fits ? rest - bit * divisor : rest;
    count += fits ? bit : 0;
  }
  if (2 * rest > divisor || (2 * rest == divisor && count & 1)) {
    rest -= divisor;
    count++;
  }
  *quotient = (bits_of(x) ^ bits_of(y)) < 0 ? -count : count;
  return bits_of(x) < 0 ? -rest : rest;
}

real OCML(remainder)(real x, real y) {
  int quotient;
  return OCML(remquo)(x, y, &quotient);
}
