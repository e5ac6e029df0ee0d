// Conversions. One to an integer gives the nearest end of its range for a value beyond it, and zero for a NaN.
#pragma once

#define TO_INTEGER(name, Integer, Real, low, high)                                                                     \
  UNARY(name, Integer, Real, a >= (float)high + 1 ? high : a > (float)low ? (Integer)a : a < 0 ? low : 0)
TO_INTEGER(v_cvt_i32_f32, int, float, INT_MIN, INT_MAX)
TO_INTEGER(v_cvt_u32_f32, uint, float, 0, UINT_MAX)
TO_INTEGER(v_cvt_i32_f64, int, double, INT_MIN, INT_MAX)
TO_INTEGER(v_cvt_u32_f64, uint, double, 0, UINT_MAX)
TO_INTEGER(v_cvt_i16_f16, short, half, SHRT_MIN, SHRT_MAX)
TO_INTEGER(v_cvt_u16_f16, ushort, half, 0, USHRT_MAX)
UNARY(v_cvt_flr_i32_f32, int, float, INSTRUCTION(v_cvt_i32_f32)(__builtin_floorf(a)))
UNARY(v_cvt_rpi_i32_f32, int, float, INSTRUCTION(v_cvt_i32_f32)(__builtin_floorf(a + 0.5f)))

UNARY(v_cvt_f16_i16, half, short, a)
UNARY(v_cvt_f16_u16, half, ushort, a)
UNARY(v_cvt_f16_f32, half, float, a)
UNARY(v_cvt_f32_i32, float, int, a)
UNARY(v_cvt_f32_u32, float, uint, a)
UNARY(v_cvt_f32_f16, float, half, a)
UNARY(v_cvt_f32_f64, float, double, a)
UNARY(v_cvt_f64_i32, double, int, a)
UNARY(v_cvt_f64_u32, double, uint, a)
UNARY(v_cvt_f64_f32, double, float, a)
UNARY(v_cvt_f32_ubyte0, float, uint, (uchar)a)
UNARY(v_cvt_f32_ubyte1, float, uint, (uchar)(a >> 8))
UNARY(v_cvt_f32_ubyte2, float, uint, (uchar)(a >> 16))
UNARY(v_cvt_f32_ubyte3, float, uint, a >> 24)
UNARY(v_cvt_off_f32_i4, float, uint, field(a, 0, 4, true) * 0.0625f)
SAME_1(BUILTIN(cvt_off_f32_i4), float, uint, INSTRUCTION(v_cvt_off_f32_i4))

// The neighbour of the nearest half that lies towards zero, or away from it.
static half directed_half(float x, bool away) {
  half nearest = x;
  float size = __builtin_fabsf(x), found = __builtin_fabsf(nearest);
  return as_half((ushort)(as_ushort(nearest) + (away ? found < size : -(found > size))));
}
half __ocml_cvtrtz_f16_f32(float x) { return directed_half(x, false); }
half __ocml_cvtrtp_f16_f32(float x) { return directed_half(x, x > 0); }
half __ocml_cvtrtn_f16_f32(float x) { return directed_half(x, x < 0); }

static int normalised(float x, float low, float scale) {
  return x != x ? 0 : __builtin_elementwise_roundeven(CLAMP(x, low, 1.0f) * scale);
}

// Two conversions into one word.
#define PAIR(builtin, instruction, Pair, From, convert)                                                                \
  Pair BUILTIN(builtin)(From a, From b) { return (Pair)(convert(a), convert(b)); }                                     \
  uint INSTRUCTION(instruction)(From a, From b) { return as_uint(BUILTIN(builtin)(a, b)); }
#define SIGNED_NORMALISED(x) (short)normalised(x, -1, 32767)
#define UNSIGNED_NORMALISED(x) (ushort) normalised(x, 0, 65535)
#define SIGNED_SHORT(x) (short)CLAMP(x, -32768, 32767)
#define UNSIGNED_SHORT(x) (ushort) MIN(x, 65535u)
PAIR(cvt_pkrtz, v_cvt_pkrtz_f16_f32, half2, float, __ocml_cvtrtz_f16_f32)
PAIR(cvt_pknorm_i16, v_cvt_pknorm_i16_f32, short2, float, SIGNED_NORMALISED)
PAIR(cvt_pknorm_u16, v_cvt_pknorm_u16_f32, ushort2, float, UNSIGNED_NORMALISED)
PAIR(cvt_pk_i16, v_cvt_pk_i16_i32, short2, int, SIGNED_SHORT)
PAIR(cvt_pk_u16, v_cvt_pk_u16_u32, ushort2, uint, UNSIGNED_SHORT)
SAME_2(INSTRUCTION(v_cvt_pk_rtz_f16_f32), uint, float, float, INSTRUCTION(v_cvt_pkrtz_f16_f32))
uint INSTRUCTION(v_pack_b32_f16)(half low, half high) { return as_uint((half2)(low, high)); }

// Replaces one byte of a word.
uint BUILTIN(cvt_pk_u8_f32)(float x, uint byte, uint word) {
  uint value = MIN(INSTRUCTION(v_cvt_u32_f32)(__builtin_elementwise_roundeven(x)), 255u);
  return (word & ~(255u << 8 * byte)) | value << 8 * byte;
}
SAME_3(INSTRUCTION(v_cvt_pk_u8_f32), uint, float, uint, uint, BUILTIN(cvt_pk_u8_f32))
