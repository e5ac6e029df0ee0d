// AMD's inline assembly gives what its instruction set manuals define. Each expected value is worked out by hand.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "../device/parts/expect.h"
#include <hip/hip_fp16.h>

// One instruction on a destination that starts as `old`, with sources %1 to %3.
#define FROM(old, text, a, b, c)                                                                                       \
  [&] {                                                                                                                \
    auto result = hidden(old);                                                                                         \
    asm(text : "+v"(result) : "v"(hidden(a)), "v"(hidden(b)), "v"(hidden(c)) : "vcc", "v200", "v201");                 \
    return result;                                                                                                     \
  }()
#define WORD(text, a, b, c) FROM(0xaaaabbbbu, text, a, b, c)
#define FLOAT(text, a, b, c) FROM(10.f, text, a, b, c)

// Two halves in a word.
__device__ unsigned pair(float low, float high) { return __builtin_bit_cast(unsigned, __floats2half2_rn(low, high)); }

__global__ void integers() {
  EXPECT(WORD("v_mov_b32 %0, -1", 0, 0, 0) == ~0u);
  EXPECT(WORD("v_mov_b32_e32 %0, 1.0", 0, 0, 0) == 0x3f800000);
  EXPECT(WORD("v_subrev_nc_u32 %0, %1, %2", 3, 10, 0) == 7);
  EXPECT(WORD("v_sub_nc_u32 %0, %1, %2 clamp", 3, 10, 0) == 0);
  EXPECT(WORD("v_add3_u32 %0, %1, %2, %3", -1, 20, 300) == 319);
  EXPECT(WORD("v_mul_i32_i24 %0, %1, %2", 0x12fffffe, 3, 0) == -6u);
  EXPECT(WORD("v_mad_u32_u24 %0, %1, %2, %3", 0xff000002, 3, 1) == 7);
  EXPECT(WORD("v_mul_hi_i32 %0, %1, %2", -1 * (1 << 30), 8, 0) == -2u);
  EXPECT(WORD("v_lshlrev_b32 %0, %1, %2", 36, 3, 0) == 48);
  EXPECT(WORD("v_ashrrev_i32 %0, 4, %1", -32, 0, 0) == -2u);
  EXPECT(WORD("v_med3_i32 %0, %1, %2, %3", 5, -7, -2) == -2u);
  EXPECT(WORD("v_bfe_i32 %0, %1, %2, %3", 0xe50, 4, 8) == -27u);
  EXPECT(WORD("v_bfi_b32 %0, %1, %2, %3", 0xff00, 0x1234, 0x5678) == 0x1278);
  EXPECT(WORD("v_perm_b32 %0, %1, %2, %3", 0x88776655, 0x44332211, 0x0c0b0400) == 0x00ff5511);
  EXPECT(WORD("v_alignbit_b32 %0, %1, %2, %3", 0x12345678, 0x9abcdef0, 8) == 0x789abcde);
  EXPECT(WORD("v_ffbh_u32 %0, %1", 0, 0, 0) == ~0u);
  EXPECT(WORD("v_sad_u8 %0, %1, %2, %3", 0x01ff0005, 0x02000003, 1) == 259);
  EXPECT(FROM(0ull, "v_mad_u64_u32 %0, vcc_lo, %1, %2, %3", ~0u, 2, 5ull) == 0x200000003);
}

__global__ void parts_of_words() {
  EXPECT(
      WORD("v_mul_i32_i24 %0, sext(%1), sext(%2) dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3 src1_sel:BYTE_1",
           0x80000000, 0x7f00, 0) == -128u * 127);
  EXPECT(WORD("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1", 0x12340000, 0, 0) ==
         0xaa34bbbb);
  EXPECT(WORD("v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:DWORD", 0x80, 0, 0) == 0xffff8000);
  EXPECT(WORD("v_pk_add_u16 %0, %1, %2", 0x0001ffff, 0x00020002, 0) == 0x00030001);
  EXPECT(WORD("v_pk_sub_i16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,0] clamp", 0x80000009, 2, 0) == 0x00078000);
  EXPECT(WORD("v_pk_fma_f16 %0, %1, %2, %3 neg_hi:[0,0,1]", pair(1, 2), pair(3, 4), pair(5, 6)) == pair(8, 2));
  EXPECT(WORD("v_dot4_i32_i8 %0, %1, %2, %3", 0x80ff0201, 0x7ffe0304, 5) == 17u - 128 * 127);
  EXPECT(WORD("v_dot4_u32_u8 %0, %1, %2, %3 clamp", 0xff, 0xff, ~0u - 1) == ~0u);
  EXPECT(WORD("v_dot8_i32_i4 %0, %1, %2, 0", 0xf0000002, 0x30000007, 0) == 11);
  EXPECT(WORD("v_dot4c_i32_i8 %0, %1, %2", 2, 2, 0) == 0xaaaabbbf);
  EXPECT(FLOAT("v_dot2_f32_f16 %0, %1, %2, %0", pair(1, 2), pair(3, -4), 0) == 5);
  EXPECT(FLOAT("v_fma_mix_f32 %0, %1, %2, %3 op_sel:[1,0,0] op_sel_hi:[1,0,1]", pair(1, 2), 3.f, pair(4, 5)) == 10);
  EXPECT(WORD("v_cvt_pkrtz_f16_f32 %0, %1, %2", 2051.f, -1e9f, 0) == pair(2050, -65504));
}

__global__ void floats() {
  EXPECT(FLOAT("v_fma_f32 %0, -|%1|, neg(%2), 0.5", -2.f, 3.f, 0) == 6.5f);
  EXPECT(FLOAT("v_fmac_f32 %0, %1, %2", 2.f, 3.f, 0) == 16);
  EXPECT(FLOAT("v_add_f32 %0, %1, %2 mul:4", 1.f, .5f, 0) == 6);
  EXPECT(FLOAT("v_mul_f32 %0, %1, %2 clamp", 2.f, 3.f, 0) == 1);
  EXPECT(FLOAT("v_max_f32 %0, %1, %2", NAN, -3.f, 0) == -3);
  EXPECT(FLOAT("v_fract_f32 %0, %1", -1e-20f, 0, 0) == 1 - 0x1p-24f);
  EXPECT(FLOAT("v_ldexp_f32 %0, %1, %2", 3.f, -2, 0) == .75f);
  EXPECT(FLOAT("v_cvt_f32_ubyte2 %0, %1", 0x12345678, 0, 0) == 0x34);
  EXPECT(fabsf(FLOAT("v_sin_f32 %0, %1", .25f, 0, 0) - 1) < 1e-5f);
  EXPECT(WORD("v_cvt_i32_f32 %0, %1", 3e9f, 0, 0) == 0x7fffffff);
  EXPECT(WORD("v_cvt_u32_f32 %0, %1", NAN, 0, 0) == 0);
  EXPECT(FROM(0., "v_fma_f64 %0, %1, -%2, 1.0", 2., 3., 0) == -5);
  // Two instructions round twice.
  EXPECT(FLOAT("v_mul_f32 v200, %1, %1\n v_sub_f32 %0, v200, %2", 1 + 0x1p-12f, 1 + 0x1p-11f, 0) == 0);
}

__global__ void masks_and_lanes() {
  unsigned lane = threadIdx.x % 32;
  EXPECT(WORD("v_cmp_lt_u32 vcc_lo, %1, %2\n v_cndmask_b32 %0, 7, %3, vcc_lo", lane, 5, 9) == (lane < 5 ? 9 : 7));
  EXPECT(WORD("v_cmp_gt_f32 vcc_lo, %1, %2\n v_mov_b32 %0, vcc_lo", 3.f, float(lane), 0) == 7);
  EXPECT(WORD("v_add_co_u32 v200, vcc_lo, %1, %2 ; the low words\n"
              "v_add_co_ci_u32 %0, vcc_lo, %3, %3, vcc_lo",
              -4, lane, 20) == 40 + (lane >= 4));
  EXPECT(WORD("s_nop 1\n v_add_nc_u32_dpp %0, %1, %2 row_shr:1 row_mask:0xf bank_mask:0xf", lane, 100, 0) ==
         (lane % 16 ? lane + 99 : 0xaaaabbbb));
  EXPECT(WORD("v_mov_b32_dpp %0, %1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf", lane, 0, 0) == (lane ^ 1));
  EXPECT(WORD("ds_bpermute_b32 %0, %1, %2 offset:4\n s_waitcnt lgkmcnt(0)", 4 * lane, lane, 0) == (lane + 1) % 32);
}

using Words = unsigned __attribute__((ext_vector_type(4)));

__global__ void accesses(unsigned *words) {
  unsigned t = threadIdx.x, *mine = words + 4 * t, word = 0xaaaabbbb;
  asm volatile("global_store_dwordx4 %0, %1, off glc slc\n s_waitcnt vmcnt(0)" ::"v"(mine), "v"(Words{t, 0x8081, 2, 3})
               : "memory");
  EXPECT(mine[0] == t && mine[3] == 3);
  asm volatile("flat_load_sbyte_d16_hi %0, %1 offset:4 glc\n s_waitcnt vmcnt(0)" : "+v"(word) : "v"(mine) : "memory");
  EXPECT(word == 0xff81bbbb);
  asm volatile("global_load_ushort %0, %1, %2 offset:%3\n s_waitcnt vmcnt(0)"
               : "=v"(word)
               : "v"(16 * t), "s"(words), "n"(4)
               : "memory");
  EXPECT(word == 0x8081);

  __shared__ unsigned tile[66];
  unsigned long long both;
  asm volatile("ds_write_b32 %0, %1\n s_waitcnt lgkmcnt(0)\n s_barrier" ::"v"(unsigned(size_t(tile + t))), "v"(t)
               : "memory");
  asm volatile("ds_read2_b32 %0, %1 offset0:1 offset1:33\n s_waitcnt lgkmcnt(0)"
               : "=v"(both)
               : "v"(unsigned(size_t(tile + t % 31)))
               : "memory");
  EXPECT(both >> 32 == t % 31 + 33 && unsigned(both) == t % 31 + 1);
}

// Sixteen bytes that go past the cache are never seen half written.
__global__ void wide_accesses(Words *shared) {
  for (unsigned round = 0; round < 2000; round++) {
    Words seen, own = round * 4096 + blockIdx.x * blockDim.x + threadIdx.x;
    asm volatile("flat_store_dwordx4 %0, %1\n s_waitcnt vmcnt(0)" ::"v"(shared), "v"(own));
    asm volatile("flat_load_dwordx4 %0, %1 glc dlc\n s_waitcnt vmcnt(0)" : "=v"(seen) : "v"(shared));
    EXPECT(seen.x == seen.y && seen.x == seen.z && seen.x == seen.w);
  }
}

int main() {
  for (auto kernel : {integers, parts_of_words, floats, masks_and_lanes}) {
    kernel<<<1, 64>>>();
    want_expectations_met();
  }
  accesses<<<1, 64>>>(poisoned<unsigned>(256));
  want_expectations_met();
  wide_accesses<<<4, 2>>>(poisoned<Words>(1));
  want_expectations_met();
}
