// Moves, and arithmetic on whole integers and their bits. A shift takes only the low bits of its count, as in OpenCL C.
#pragma once

UNARY(v_mov_b16, ushort, ushort, a)
uint INSTRUCTION(v_cndmask_b32)(uint no, uint yes, bool chosen) { return chosen ? yes : no; }
UNARY(v_mov_b32, uint, uint, a)
UNARY(v_mov_b64, ulong, ulong, a)

// A scalar instruction works on values that every lane shares, so each lane can do it for itself.
#define SCALAR_BITS(bits, T, Signed)                                                                                   \
  UNARY(s_mov_b##bits, T, T, a)                                                                                        \
  UNARY(s_not_b##bits, T, T, ~a)                                                                                       \
  UNARY(s_brev_b##bits, T, T, __builtin_bitreverse##bits(a))                                                           \
  UNARY(s_bcnt1_i32_b##bits, uint, T, __builtin_popcountg(a))                                                          \
  UNARY(s_ff1_i32_b##bits, uint, T, __builtin_ctzg(a, -1))                                                             \
  BINARY(s_and_b##bits, T, (a & b))                                                                                    \
  BINARY(s_or_b##bits, T, a | b)                                                                                       \
  BINARY(s_xor_b##bits, T, a ^ b)                                                                                      \
  BINARY(s_andn2_b##bits, T, a & ~b)                                                                                   \
  T INSTRUCTION(s_lshl_b##bits)(T a, uint count) { return a << count; }                                                \
  T INSTRUCTION(s_lshr_b##bits)(T a, uint count) { return a >> count; }                                                \
  T INSTRUCTION(s_ashr_i##bits)(Signed a, uint count) { return a >> count; }
SCALAR_BITS(32, uint, int)
SCALAR_BITS(64, ulong, long)
BINARY(s_add_u32, uint, a + b)
BINARY(s_add_i32, uint, a + b)
BINARY(s_sub_u32, uint, a - b)
BINARY(s_sub_i32, uint, a - b)
BINARY(s_mul_i32, uint, (a * b))

// Later families mark the forms that have no carry with `nc`.
#define SUMS(suffix, T, Unsigned)                                                                                      \
  BINARY(v_add_##suffix, Unsigned, a + b)                                                                              \
  BINARY(v_sub_##suffix, Unsigned, a - b)                                                                              \
  BINARY(v_subrev_##suffix, Unsigned, b - a)                                                                           \
  BINARY(v_add_##suffix##_clamp, T, __builtin_elementwise_add_sat(a, b))                                               \
  BINARY(v_sub_##suffix##_clamp, T, __builtin_elementwise_sub_sat(a, b))                                               \
  BINARY(v_subrev_##suffix##_clamp, T, __builtin_elementwise_sub_sat(b, a))

#define ORDER(suffix, T)                                                                                               \
  BINARY(v_min_##suffix, T, MIN(a, b))                                                                                 \
  BINARY(v_max_##suffix, T, MAX(a, b))                                                                                 \
  TERNARY(v_min3_##suffix, T, MIN(MIN(a, b), c))                                                                       \
  TERNARY(v_max3_##suffix, T, MAX(MAX(a, b), c))                                                                       \
  TERNARY(v_med3_##suffix, T, CLAMP(c, MIN(a, b), MAX(a, b)))

#define INTEGER(suffix, T, Unsigned) SUMS(suffix, T, Unsigned) SUMS(nc_##suffix, T, Unsigned) ORDER(suffix, T)
INTEGER(u16, ushort, ushort)
INTEGER(i16, short, ushort)
INTEGER(u32, uint, uint)
INTEGER(i32, int, uint)

// `exact` is a sum or a difference in 64 bits.
#define WITH_CARRY(name, exact, ...)                                                                                   \
  uint INSTRUCTION(name)(__VA_ARGS__) { return exact; }                                                                \
  bool INSTRUCTION(name##_carry)(__VA_ARGS__) { return (exact) >> 32; }
#define CARRIES(first, gfx9, gfx10, exact, sign)                                                                       \
  WITH_CARRY(v_##first##_co_u32, exact, uint a, uint b)                                                                \
  WITH_CARRY(v_##gfx9##_co_u32, exact sign carry, uint a, uint b, bool carry)                                          \
  WITH_CARRY(v_##first##_##gfx10##_u32, exact sign carry, uint a, uint b, bool carry)
CARRIES(add, addc, co_ci, (ulong)a + b, +)
CARRIES(sub, subb, co_ci, (ulong)a - b, -)
CARRIES(subrev, subbrev, co_ci, (ulong)b - a, -)

static ulong product_u24(uint a, uint b) { return (ulong)(a & 0xffffff) * (b & 0xffffff); }
static long product_i24(uint a, uint b) { return (long)((int)(a << 8) >> 8) * ((int)(b << 8) >> 8); }

#define PRODUCTS(letter, Short, Word, Long, SHORT_LOW, SHORT_HIGH, LOW, HIGH)                                          \
  BINARY(v_mul_lo_##letter##32, uint, (a * b))                                                                         \
  BINARY(v_mul_hi_##letter##32, Word, (Long)a *b >> 32)                                                                \
  BINARY(s_mul_hi_##letter##32, Word, (Long)a *b >> 32)                                                                \
  BINARY(v_mul_##letter##32_##letter##24, uint, product_##letter##24(a, b))                                            \
  BINARY(v_mul_hi_##letter##32_##letter##24, uint, product_##letter##24(a, b) >> 32)                                   \
  TERNARY(v_mad_##letter##32_##letter##24, uint, product_##letter##24(a, b) + c)                                       \
  TERNARY(v_mad_##letter##32_##letter##24_clamp, Word, CLAMP((long)product_##letter##24(a, b) + c, LOW, HIGH))         \
  TERNARY(v_mad_##letter##16, Short, (Word)a *b + c)                                                                   \
  TERNARY(v_mad_##letter##16_clamp, Short, CLAMP((long)a *b + c, SHORT_LOW, SHORT_HIGH))                               \
  uint INSTRUCTION(v_mad_##letter##32_##letter##16)(Short a, Short b, uint c) { return (Word)a * b + c; }              \
  ulong INSTRUCTION(v_mad_##letter##64_##letter##32)(Word a, Word b, ulong c) { return (Long)a * b + c; }
PRODUCTS(u, ushort, uint, ulong, 0l, 0xffffl, 0l, 0xffffffffl)
PRODUCTS(i, short, int, long, -0x8000l, 0x7fffl, -0x80000000l, 0x7fffffffl)
BINARY(v_mul_lo_u16, ushort, ((uint)a * b))

// The carry is the 65th bit of the exact sum.
bool INSTRUCTION(v_mad_u64_u32_carry)(uint a, uint b, ulong c) { return (ulong)a * b + c < c; }
bool INSTRUCTION(v_mad_i64_i32_carry)(int a, int b, long c) {
  return __builtin_elementwise_add_sat((long)a * b, c) < 0;
}

TERNARY(v_add3_u32, uint, a + b + c)
TERNARY(v_lshl_add_u32, uint, (a << b) + c)
TERNARY(v_add_lshl_u32, uint, (a + b) << c)
TERNARY(v_xad_u32, uint, (a ^ b) + c)

UNARY(v_not_b32, uint, uint, ~a)
BINARY(v_and_b32, uint, (a & b))
BINARY(v_or_b32, uint, a | b)
BINARY(v_xor_b32, uint, a ^ b)
BINARY(v_xnor_b32, uint, ~(a ^ b))
TERNARY(v_or3_b32, uint, a | b | c)
TERNARY(v_xor3_b32, uint, a ^ b ^ c)
TERNARY(v_and_or_b32, uint, (a & b) | c)
TERNARY(v_lshl_or_b32, uint, a << b | c)
TERNARY(v_bfi_b32, uint, (a & b) | (~a & c))
BINARY(v_bfm_b32, uint, ((1u << a) - 1) << b)
UNARY(v_bfrev_b32, uint, uint, __builtin_bitreverse32(a))
BINARY(v_bcnt_u32_b32, uint, __builtin_popcount(a) + b)

// These give -1 if there is no such bit.
UNARY(v_ffbh_u32, uint, uint, __builtin_clzg(a, -1))
UNARY(v_clz_i32_u32, uint, uint, __builtin_clzg(a, -1))
UNARY(v_ffbl_b32, uint, uint, __builtin_ctzg(a, -1))
UNARY(v_ctz_i32_b32, uint, uint, __builtin_ctzg(a, -1))
UNARY(v_ffbh_i32, uint, int, __builtin_clzg((uint)(a ^ a >> 31), -1))

// The count comes first.
#define SHIFTS(bits, Count, T, Signed)                                                                                 \
  T INSTRUCTION(v_lshlrev_b##bits)(Count count, T a) { return a << count % bits; }                                     \
  T INSTRUCTION(v_lshrrev_b##bits)(Count count, T a) { return a >> count % bits; }                                     \
  T INSTRUCTION(v_ashrrev_i##bits)(Count count, Signed a) { return a >> count % bits; }
SHIFTS(16, ushort, ushort, short)
SHIFTS(32, uint, uint, int)
SHIFTS(64, uint, ulong, long)

uint __rosehip_amdgcn_ubfe_i32(uint x, uint offset, uint width) { return x >> offset & ((1u << width) - 1); }

int __rosehip_amdgcn_sbfe_i32(int x, uint offset, uint width) {
  return width % 32 ? (int)((uint)(x >> offset) << -width) >> -width : 0;
}

uint __rosehip_amdgcn_alignbyte(uint high, uint low, uint bytes) {
  return ((ulong)high << 32 | low) >> 8 * (bytes % 4);
}

// A byte of the selector picks one of eight bytes (0 to 7), the sign of a 16-bit half (8 to 11), zeros (12) or ones.
uint __rosehip_amdgcn_perm(uint high, uint low, uint selector) {
  ulong both = (ulong)high << 32 | low;
  uint result = 0;
#pragma unroll
  for (uint shift = 0; shift < 32; shift += 8) {
    uint pick = selector >> shift & 0xff, sign = both >> (16 * (pick % 4) + 15) & 1;
    result |= (pick < 8 ? (uint)(both >> 8 * pick) & 0xff : pick < 12 ? sign * 0xff : pick == 12 ? 0 : 0xff) << shift;
  }
  return result;
}

SAME_3(INSTRUCTION(v_bfe_u32), uint, uint, uint, uint, BUILTIN(ubfe_i32))
SAME_3(INSTRUCTION(v_bfe_i32), int, int, uint, uint, BUILTIN(sbfe_i32))
SAME_3(INSTRUCTION(v_alignbyte_b32), uint, uint, uint, uint, BUILTIN(alignbyte))
SAME_3(INSTRUCTION(v_perm_b32), uint, uint, uint, uint, BUILTIN(perm))
TERNARY(v_alignbit_b32, uint, __builtin_elementwise_fshr(a, b, c))

// AMD's own device library, which its headers declare.
SAME_2(__ockl_mul24_i32, int, int, int, INSTRUCTION(v_mul_i32_i24))
SAME_2(__ockl_mul24_u32, uint, uint, uint, INSTRUCTION(v_mul_u32_u24))
SAME_2(__ockl_mul_hi_i32, int, int, int, INSTRUCTION(v_mul_hi_i32))
SAME_2(__ockl_mul_hi_u32, uint, uint, uint, INSTRUCTION(v_mul_hi_u32))
uchar __ockl_clz_u8(uchar x) { return __builtin_clzg(x, 8); }
ushort __ockl_clz_u16(ushort x) { return __builtin_clzg(x, 16); }
uint __ockl_clz_u32(uint x) { return __builtin_clzg(x, 32); }
ulong __ockl_clz_u64(ulong x) { return __builtin_clzg(x, 64); }
