// What printf returns: the length of the text that the host will make of a record, by the rules of
// hiprt/image/src/printf.rs. Only a call whose result is used brings this in. It needs no double.

#include "formats.h"
#include "primitives.h"

#define HELPER static inline __attribute__((always_inline))
#define LOOP _Pragma("nounroll")

// The host's limit on a width or a precision.
#define MAX_FIELD (1 << 20)
#define LIMB 1000000000u
#define LIMB_DIGITS 9
#define FRACTION_BITS 52

typedef struct {
  // `bits` is the size of an integer, and a negative precision is none.
  int precision, bits;
  bool shows_plus, alternate;
  char conversion;
} Field;

// Zero has none.
HELPER int digit_count(ulong number, uint base) {
  int count = 0;
  LOOP for (; number; number /= base) count++;
  return count;
}

HELPER uint power(uint base, int exponent) {
  uint result = 1;
  LOOP for (; exponent > 0; exponent--) result *= base;
  return result;
}

HELPER int integer_length(Field field, ulong bits) {
  char c = field.conversion;
  bool is_pointer = c == 'p', is_signed = c == 'd' || c == 'i', is_hex = c == 'x' || c == 'X' || is_pointer;
  if (is_pointer && !bits)
    return sizeof "(nil)" - 1;
  int spare = is_pointer ? 0 : 64 - field.bits;
  bool negative = is_signed && (long)(bits << spare) < 0;
  int digits = digit_count((negative ? -bits : bits) << spare >> spare, is_hex ? 16 : c == 'o' ? 8 : 10);
  int shown = max(digits + (c == 'o' && field.alternate), field.precision < 0 ? 1 : field.precision);
  int prefix = is_hex && digits && (field.alternate || is_pointer) ? 2 : 0;
  return (negative || (field.shows_plus && (is_signed || is_pointer))) + prefix + shown;
}

// A double's exact value, as a whole number over 10^scale. That has at most 767 digits.
typedef struct {
  uint limbs[86];
  int count, scale;
} Decimal;

// `mantissa` times 2^exponent. Halving is multiplying by five and moving the point.
HELPER void expand(private Decimal *number, ulong mantissa, int exponent) {
  number->limbs[0] = mantissa % LIMB;
  number->limbs[1] = mantissa / LIMB;
  number->count = mantissa < LIMB ? 1 : 2;
  number->scale = max(-exponent, 0);
  LOOP for (int left = abs(exponent); left > 0; left -= 12) {
    ulong factor = power(exponent > 0 ? 2 : 5, min(left, 12)), carry = 0;
    LOOP for (int at = 0; at < number->count; at++, carry /= LIMB) {
      carry += number->limbs[at] * factor;
      number->limbs[at] = carry % LIMB;
    }
    if (carry)
      number->limbs[number->count++] = carry;
  }
}

// Places count from the last digit.
HELPER uint digit(private const Decimal *number, int place) {
  int at = place / LIMB_DIGITS;
  return place < 0 || at >= number->count ? 0 : number->limbs[at] / power(10, place % LIMB_DIGITS) % 10;
}

// The first place from `place` on, but at most one beyond `top`, that does not hold `skipped`.
HELPER int skip(private const Decimal *number, int place, int top, uint skipped) {
  LOOP while (place <= top && digit(number, place) == skipped) place++;
  return place;
}

HELPER int point_and_fraction(Field field, int digits) { return digits > 0 ? digits + 1 : field.alternate; }

// For %e, %f and %g. Rounding decides both the exponent and how many zeros %g drops.
HELPER int decimal_length(Field field, char style, ulong mantissa, int binary_exponent) {
  Decimal number;
  expand(&number, mantissa, mantissa ? binary_exponent : 0);
  int top = LIMB_DIGITS * (number.count - 1) + max(digit_count(number.limbs[number.count - 1], 10) - 1, 0);
  int precision = field.precision < 0 ? 6 : max(field.precision, (int)(style == 'g'));
  int kept = max(style == 'f' ? number.scale - precision : top - precision + (style == 'g'), 0);
  uint dropped = digit(&number, kept - 1);
  bool is_tie = skip(&number, 0, top, 0) == kept - 1;
  bool rounds_up = dropped > 5 || (dropped == 5 && (!is_tie || digit(&number, kept) % 2));
  int last = skip(&number, kept, top, rounds_up ? 9 : 0);
  top = rounds_up ? max(top, last) : top;

  int exponent = top - number.scale, fraction = precision;
  if (style == 'g') {
    style = exponent < -4 || exponent >= precision ? 'e' : 'f';
    fraction = (field.alternate ? precision - 1 : top - last) - (style == 'f' ? exponent : 0);
  }
  int rest = style == 'f' ? max(exponent, 0) : 2 + max(digit_count(abs(exponent), 10), 2);
  return 1 + point_and_fraction(field, fraction) + rest;
}

HELPER int real_length(Field field, char style, ulong bits) {
  int sign = (long)bits < 0 || field.shows_plus, biased = bits >> FRACTION_BITS & 0x7ff;
  if (biased == 0x7ff)
    return sign + sizeof "nan" - 1;
  ulong fraction = bits & ((1ul << FRACTION_BITS) - 1), mantissa = fraction | (ulong)(biased > 0) << FRACTION_BITS;
  int exponent = mantissa ? max(biased, 1) - 1023 : 0;
  if (style != 'a')
    return sign + decimal_length(field, style, mantissa, exponent - FRACTION_BITS);
  int digits = field.precision >= 0 ? field.precision : FRACTION_BITS / 4 - __builtin_ctzg(fraction, FRACTION_BITS) / 4;
  return sign + sizeof "0x1p+" - 1 + point_and_fraction(field, digits) + max(digit_count(abs(exponent), 10), 1);
}

// The bits of the double that equals a float.
HELPER ulong widen(uint bits) {
  uint size = bits & INT_MAX;
  int shift = size < 1 << 23 ? __builtin_clzg(size, 0) - 8 : 0,
      rebias = size >> 23 == 0xff ? 0x700 : 1023 - 127 - shift;
  ulong wide = ((ulong)(size << shift) << (FRACTION_BITS - 23)) + ((ulong)rebias << FRACTION_BITS);
  return (ulong)(bits >> 31) << 63 | (size ? wide : 0);
}

typedef struct {
  global const char *format, *format_end;
  global const ulong *items, *items_end;
  bool is_faulty;
} Reader;

typedef struct {
  uint kind, bytes;
  ulong bits;
} Argument;

HELPER Argument take_argument(private Reader *reader) {
  if (reader->items == reader->items_end) {
    reader->is_faulty = true;
    return (Argument){ITEM_WORD, 0, 0};
  }
  global const Item *item = (global const Item *)reader->items;
  uint kind = item->kind, bytes = item->bytes;
  ulong bits = kind == ITEM_STRING ? 0 : reader->items[1];
  reader->items += 1 + (bytes + 7) / 8;
  return (Argument){kind, bytes, kind == ITEM_FLOAT ? widen(bits) : bits};
}

HELPER char peek(private const Reader *reader) { return reader->format < reader->format_end ? *reader->format : 0; }

HELPER bool accept(private Reader *reader, char c) {
  bool found = peek(reader) == c;
  reader->format += found;
  return found;
}

// A width or a precision, written out or as a star. Beyond the limit it is only a little beyond.
HELPER int take_number(private Reader *reader) {
  if (accept(reader, '*'))
    return clamp((int)take_argument(reader).bits, -MAX_FIELD - 1, MAX_FIELD + 1);
  int number = 0;
  LOOP while (is_digit(peek(reader))) number = min(number * 10 + *reader->format++ - '0', MAX_FIELD + 1);
  return number;
}

// Reads what follows a %.
HELPER int field_length(private Reader *reader) {
  Field field = {.bits = 32};
  LOOP for (char c; is_flag(c = peek(reader)); reader->format++) {
    field.shows_plus |= c == '+' || c == ' ';
    field.alternate |= c == '#';
  }
  int width = abs(take_number(reader));
  field.precision = accept(reader, '.') ? take_number(reader) : -1;
  LOOP while (is_size(peek(reader))) field.bits = *reader->format++ == 'h' ? max(field.bits / 2, 8) : 64;
  char c = field.conversion = peek(reader), style = c | 0x20;
  reader->format++;
  reader->is_faulty |= max(width, field.precision) > MAX_FIELD;
  if (c == '%')
    return 1;

  Argument argument = take_argument(reader);
  int length = 1;
  if (c == 's')
    length = argument.kind == ITEM_STRING ? argument.bytes : 0;
  else if (c == 'd' || c == 'i' || c == 'o' || c == 'u' || c == 'p' || style == 'x')
    length = integer_length(field, argument.bits);
  else if (style == 'a' || style == 'e' || style == 'f' || style == 'g')
    length = real_length(field, style, argument.bits);
  else
    reader->is_faulty |= c != 'c';
  return max(length, width);
}

// `items` is what __rosehip_print_begin gave. A record that did not fit, or a faulty format, gives -1.
CALLED int __rosehip_print_length(global const ulong *items) {
  if (!items)
    return -1;
  Reader reader = {.format = (global const char *)(items + 1), .items = items};
  global const Record *record = (global const Record *)items - 1;
  reader.items_end = (global const ulong *)record + record->bytes / 8;
  Argument format = take_argument(&reader);
  reader.format_end = reader.format + format.bytes;
  reader.is_faulty = format.kind != ITEM_STRING;
  int length = 0;
  LOOP while (!reader.is_faulty && reader.format < reader.format_end) {
    length += *reader.format++ == '%' ? field_length(&reader) : 1;
  }
  return reader.is_faulty ? -1 : length;
}
