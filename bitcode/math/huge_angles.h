// The reduction of angles beyond ANGLE_LIMIT, by the method of Payne and Hanek. Vulkan has no sine that is good for
// them, and a device with no double has none for that.
#pragma once

#include "../primitives.h"

// The bits of 2 / pi, from 64 places before the point.
static const global ulong TWO_OVER_PI[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// The 64 of those that start at this place.
HELPER ulong bits_of_two_over_pi(uint place) {
  uint index = place / 64, shift = place % 64;
  return TWO_OVER_PI[index] << shift | TWO_OVER_PI[index + 1] >> 1 >> (63 - shift);
}

// The angle is finite, and a whole number times 2^e. Bits of 2 / pi before the (e - 1)th add only whole turns to the
// product, and the 192 from there leave over 70 good ones even for the double that lies nearest to a quarter turn.
HELPER Angle from_huge_radians(real x) {
  ulong whole = (bits_of(x) & ((1ul << FRACTION_BITS) - 1)) | 1ul << FRACTION_BITS;
  uint place = (bits_of(ABS(x)) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
  ulong first = bits_of_two_over_pi(place), second = bits_of_two_over_pi(place + 64);
  ulong third = bits_of_two_over_pi(place + 128);

  ulong from_third = mul_hi(whole, third), middle = whole * second + from_third;
  ulong top = whole * first + mul_hi(whole, second) + (middle < from_third);
  word quarters = (top + (1ul << 61)) >> 62;
  long high = top << 2 | middle >> 62;

  // Each of three pieces converts exactly.
#if FRACTION_BITS == 52
  ulong low = middle << 2 | whole * third >> 62;
  Pair turns = exact_sum((high >> 22) * 0x1p-42, ((high & 0x3fffff) << 21 | low >> 43) * 0x1p-85);
  turns = normalize_pair(add(turns, single((low & ((1ul << 43) - 1)) * 0x1p-128)));
#else
  Pair turns = exact_sum((int)(high >> 41) * 0x1p-23f, (int)(high >> 18 & 0x7fffff) * 0x1p-46f);
  turns = normalize_pair(add(turns, single((int)(high & 0x3ffff) * 0x1p-64f)));
#endif
  Pair rest = normalize_pair(multiply(turns, times(PI, R(0.5))));
  return x < 0 ? (Angle){negate(rest), -quarters} : (Angle){rest, quarters};
}

CALLED static real huge_sine(real x, word more) { return is_finite(x) ? sine(from_huge_radians(x), more) : x - x; }
CALLED static real huge_tangent(real x) { return is_finite(x) ? tangent(from_huge_radians(x)) : x - x; }
