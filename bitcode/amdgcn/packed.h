// Dot products, and sums of differences, of the small fields in a word. The v_pk_ instructions have no entries: the
// device linker applies the plain instruction to each half.
#pragma once

// A field of `bits` bits that starts at bit `at`.
static int field(uint word, uint at, uint bits, bool is_signed) {
  uint top = word << (32 - bits - at);
  return is_signed ? (int)top >> (32 - bits) : top >> (32 - bits);
}

static long products(uint a, bool a_is_signed, uint b, bool b_is_signed, uint bits) {
  if (bits == 8)
    return (int)__rosehip_dot(a_is_signed ? a : b, a_is_signed ? b : a, a_is_signed + b_is_signed);
  long wide = 0;
  int narrow = 0;
  UNROLLED for (uint at = 0; at < 32; at += bits) {
    int x = field(a, at, bits, a_is_signed), y = field(b, at, bits, b_is_signed);
    if (bits == 16)
      wide += (long)x * y;
    else
      narrow += x * y;
  }
  return wide + narrow;
}

static int add_signed(long products, int sum, bool saturates) {
  return saturates ? CLAMP(products + sum, -0x80000000l, 0x7fffffffl) : (uint)products + sum;
}

static uint add_unsigned(long products, uint sum, bool saturates) {
  return saturates ? MIN(products + sum, 0xffffffffl) : (uint)products + sum;
}

#define DOT(builtin, instruction, Fields, Sum, add, is_signed, bits)                                                   \
  Sum BUILTIN(builtin)(Fields a, Fields b, Sum sum, int saturates) {                                                   \
    return add(products(as_uint(a), is_signed, as_uint(b), is_signed, bits), sum, saturates);                          \
  }                                                                                                                    \
  Sum __ockl_##builtin(Fields a, Fields b, Sum sum, bool saturates) { return BUILTIN(builtin)(a, b, sum, saturates); } \
  TERNARY(instruction, uint, add(products(a, is_signed, b, is_signed, bits), c, false))                                \
  TERNARY(instruction##_clamp, uint, add(products(a, is_signed, b, is_signed, bits), c, true))
DOT(sdot2, v_dot2_i32_i16, short2, int, add_signed, true, 16)
DOT(udot2, v_dot2_u32_u16, ushort2, uint, add_unsigned, false, 16)
DOT(sdot4, v_dot4_i32_i8, uint, int, add_signed, true, 8)
DOT(udot4, v_dot4_u32_u8, uint, uint, add_unsigned, false, 8)
DOT(sdot8, v_dot8_i32_i4, uint, int, add_signed, true, 4)
DOT(udot8, v_dot8_u32_u4, uint, uint, add_unsigned, false, 4)
TERNARY(v_dot2c_i32_i16, uint, INSTRUCTION(v_dot2_i32_i16)(a, b, c))
TERNARY(v_dot4c_i32_i8, uint, INSTRUCTION(v_dot4_i32_i8)(a, b, c))
TERNARY(v_dot8c_i32_i4, uint, INSTRUCTION(v_dot8_i32_i4)(a, b, c))

#define MIXED_DOT(name, bits)                                                                                          \
  int BUILTIN(name)(int a_is_signed, uint a, int b_is_signed, uint b, int sum, int saturates) {                        \
    return add_signed(products(a, a_is_signed, b, b_is_signed, bits), sum, saturates);                                 \
  }
MIXED_DOT(sudot4, 8)
MIXED_DOT(sudot8, 4)

float BUILTIN(fdot2)(half2 a, half2 b, float sum, int saturates) {
  sum = __builtin_fmaf(a.y, b.y, __builtin_fmaf(a.x, b.x, sum));
  return !saturates ? sum : sum > 1 ? 1 : sum > 0 ? sum : 0;
}
float __ockl_fdot2(half2 a, half2 b, float sum, bool saturates) { return BUILTIN(fdot2)(a, b, sum, saturates); }

#define FLOAT_DOT(name)                                                                                                \
  float INSTRUCTION(name)(uint a, uint b, float sum) { return BUILTIN(fdot2)(as_half2(a), as_half2(b), sum, false); }
FLOAT_DOT(v_dot2_f32_f16)
FLOAT_DOT(v_dot2c_f32_f16)
FLOAT_DOT(v_dot2acc_f32_f16)

// A masked sum leaves out the fields of `b` that are zero.
static uint differences(uint a, uint b, uint bits, bool is_masked) {
  uint sum = 0;
  UNROLLED for (uint at = 0; at < 32; at += bits) {
    uint x = field(a, at, bits, false), y = field(b, at, bits, false);
    sum += is_masked && !y ? 0 : MAX(x, y) - MIN(x, y);
  }
  return sum;
}

#define SUM_OF_DIFFERENCES(name, value)                                                                                \
  TERNARY(v_##name, uint, value)                                                                                       \
  SAME_3(BUILTIN(name), uint, uint, uint, uint, INSTRUCTION(v_##name))
SUM_OF_DIFFERENCES(sad_u8, differences(a, b, 8, false) + c)
SUM_OF_DIFFERENCES(sad_hi_u8, (differences(a, b, 8, false) << 16) + c)
SUM_OF_DIFFERENCES(sad_u16, differences(a, b, 16, false) + c)
SUM_OF_DIFFERENCES(msad_u8, differences(a, b, 8, true) + c)
TERNARY(v_sad_u32, uint, differences(a, b, 32, false) + c)
SAME_3(__ockl_sadd_u32, uint, uint, uint, uint, INSTRUCTION(v_sad_u32))

// Four sums, each of a window that starts one byte further into `a`.
static uint4 sliding_differences(ulong a, uint b, bool is_masked) {
  uint4 sums = 0;
  UNROLLED for (uint at = 0; at < 4; at++) sums[at] = differences(a >> 8 * at, b, 8, is_masked);
  return sums;
}

static ulong add_to_fields(uint4 sums, ulong fields) {
  return as_ulong(as_ushort4(fields) + __builtin_convertvector(sums, ushort4));
}

ulong BUILTIN(qsad_pk_u16_u8)(ulong a, uint b, ulong c) { return add_to_fields(sliding_differences(a, b, false), c); }
ulong BUILTIN(mqsad_pk_u16_u8)(ulong a, uint b, ulong c) { return add_to_fields(sliding_differences(a, b, true), c); }
uint4 BUILTIN(mqsad_u32_u8)(ulong a, uint b, uint4 c) { return sliding_differences(a, b, true) + c; }

// The mean of each byte, rounded up where that byte of `c` is odd.
TERNARY(v_lerp_u8, uint, (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101))
SAME_3(BUILTIN(lerp), uint, uint, uint, uint, INSTRUCTION(v_lerp_u8))
