// AMD's intrinsics and instructions for barriers and warps, on Rosehip's primitives. Their controls are constants, so
// each folds to a little lane arithmetic once it is inlined.

#include "amdgcn/names.h"

void __rosehip_amdgcn_s_barrier(void) { __rosehip_barrier(); }
void __rosehip_amdgcn_wave_barrier(void) { __rosehip_warp_barrier(); }
uint __rosehip_amdgcn_wavefrontsize(void) { return __rosehip_warp_size(); }
int __rosehip_amdgcn_is_shared(const void *pointer) { return __rosehip_is_shared(pointer); }
int __rosehip_amdgcn_is_private(const void *pointer) { return __rosehip_is_private(pointer); }

ulong __rosehip_amdgcn_ballot_i64(int vote) { return __rosehip_ballot(vote); }
uint __rosehip_amdgcn_ballot_i32(int vote) { return __rosehip_ballot(vote); }

// `predicate` is LLVM's number for an integer comparison.
#define COMPARE(bits, Unsigned, Signed)                                                                                \
  ulong __rosehip_amdgcn_icmp_i64_i##bits(Unsigned a, Unsigned b, int predicate) {                                     \
    if (predicate < 34)                                                                                                \
      return __rosehip_ballot((a == b) == (predicate == 32));                                                          \
    bool is_less = predicate < 38 ? a < b : (Signed)a < (Signed)b;                                                     \
    bool wants_less = !(predicate & 2), takes_equal = predicate & 1;                                                   \
    return __rosehip_ballot(a == b ? takes_equal : is_less == wants_less);                                             \
  }
COMPARE(32, uint, int)
COMPARE(64, ulong, long)

// The predicate has a bit for each outcome that it accepts: equal, greater, less and unordered.
#define COMPARE_REALS(suffix, T)                                                                                       \
  ulong BUILTIN(fcmp_i64_##suffix)(T a, T b, int predicate) {                                                          \
    return __rosehip_ballot(predicate & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8));                                     \
  }
COMPARE_REALS(f32, float)
COMPARE_REALS(f64, double)

int BUILTIN(inverse_ballot_i64)(ulong mask) { return mask >> __rosehip_lane() & 1; }
int BUILTIN(inverse_ballot_i32)(uint mask) { return BUILTIN(inverse_ballot_i64)(mask); }

// How many of the lanes below this one, among the 32 from `first`, have their bit set.
static uint count_below(uint bits, uint first) {
  uint lane = __rosehip_lane();
  uint below = lane < first ? 0 : lane - first < 32 ? lane - first : 32;
  // All bits is how programs ask for their lane, which must stay plain arithmetic to be seen as consecutive.
  // So it is the clear bits that are counted, and that count then folds away.
  return below - __builtin_popcount(~bits & (uint)((1ul << below) - 1));
}
uint __rosehip_amdgcn_mbcnt_lo(uint bits, uint base) { return base + count_below(bits, 0); }
uint __rosehip_amdgcn_mbcnt_hi(uint bits, uint base) { return base + count_below(bits, 32); }

static uint first_active(void) { return __builtin_ctzl(__rosehip_ballot(1)); }
static ulong shuffle_64(ulong value, uint lane) {
  return (ulong)__rosehip_shuffle(value >> 32, lane) << 32 | __rosehip_shuffle(value, lane);
}

uint __rosehip_amdgcn_readlane_i32(uint value, uint lane) { return __rosehip_shuffle(value, lane); }
uint __rosehip_amdgcn_readfirstlane_i32(uint value) { return __rosehip_shuffle(value, first_active()); }
ulong __rosehip_amdgcn_readlane_i64(ulong value, uint lane) { return shuffle_64(value, lane); }
ulong __rosehip_amdgcn_readfirstlane_i64(ulong value) { return shuffle_64(value, first_active()); }

uint __rosehip_amdgcn_ds_bpermute(uint address, uint value) { return __rosehip_shuffle(value, address >> 2); }

// Each lane sends to a lane of its choice. The highest sender wins, and a lane that gets nothing has zero.
uint __rosehip_amdgcn_ds_permute(uint address, uint value) {
  uint target = address >> 2, lane = __rosehip_lane();
  ulong senders = __rosehip_ballot(1);
  for (uint bit = 1; bit < __rosehip_warp_size(); bit *= 2) {
    ulong have_bit = __rosehip_ballot(target & bit);
    senders &= lane & bit ? have_bit : ~have_bit;
  }
  uint received = __rosehip_shuffle(value, 63 - clz(senders));
  return senders ? received : 0;
}

static uint pick_in_quad(uint lane, uint picks) { return (lane & ~3) | (picks >> 2 * (lane & 3) & 3); }

uint __rosehip_amdgcn_ds_swizzle(uint value, uint pattern) {
  uint lane = __rosehip_lane(), own = lane & 31, mask = pattern & 31, source;
  if (pattern >= 0xe000) {
    source = (__builtin_bitreverse32(own) >> 27 >> popcount(mask)) | (own & mask);
  } else if (pattern >= 0xc000) {
    uint rotation = pattern >> 5 & 31;
    source = (own & mask) | ((pattern & 0x400 ? own - rotation : own + rotation) & ~mask & 31);
  } else if (pattern & 0x8000) {
    source = pick_in_quad(own, pattern);
  } else {
    source = ((own & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31);
  }
  return __rosehip_shuffle(value, (lane & 32) | source);
}

// The lane that a data-parallel primitive reads, or a number outside the warp if there is none. Rows are 16 lanes.
static uint dpp_source(uint lane, uint control) {
  uint none = ~0u, row = lane & ~15, column = lane & 15, count = control & 15, top = __rosehip_warp_size() - 1;
  if (control < 0x100)
    return pick_in_quad(lane, control);
  switch (control >> 4) {
  case 0x10:
    return column + count < 16 ? lane + count : none;
  case 0x11:
    return column >= count ? lane - count : none;
  case 0x12:
    return row | ((lane - count) & 15);
  case 0x15:
    return row | count;
  case 0x16:
    return lane ^ count;
  }
  switch (control) {
  case 0x130:
    return lane + 1;
  case 0x134:
    return (lane + 1) & top;
  case 0x138:
    return lane - 1;
  case 0x13c:
    return (lane - 1) & top;
  case 0x140:
    return lane ^ 15;
  case 0x141:
    return lane ^ 7;
  case 0x142:
    return row - 1;
  case 0x143:
    return lane >= 32 ? 31 : none;
  }
  __builtin_trap();
}

uint __rosehip_amdgcn_update_dpp_i32(uint old, uint value, uint control, uint rows, uint banks, int zero_fills) {
  uint lane = __rosehip_lane(), source = dpp_source(lane, control);
  uint moved = __rosehip_shuffle(value, source);
  bool is_valid = (source < __rosehip_warp_size()) & __rosehip_shuffle(1, source);
  bool writes = rows >> (lane >> 4) & banks >> (lane >> 2 & 3) & 1;
  return (writes & is_valid) ? moved : writes && zero_fills ? 0 : old;
}

uint __rosehip_amdgcn_mov_dpp_i32(uint value, uint control, uint rows, uint banks, int zero_fills) {
  return __rosehip_amdgcn_update_dpp_i32(0, value, control, rows, banks, zero_fills);
}

ulong BUILTIN(update_dpp_i64)(ulong old, ulong value, uint control, uint rows, uint banks, int zero_fills) {
  return upsample(BUILTIN(update_dpp_i32)(old >> 32, value >> 32, control, rows, banks, zero_fills),
                  BUILTIN(update_dpp_i32)(old, value, control, rows, banks, zero_fills));
}

// Each lane of eight has three bits, which pick one of the eight.
uint BUILTIN(mov_dpp8_i32)(uint value, uint picks) {
  uint lane = __rosehip_lane();
  return __rosehip_shuffle(value, (lane & ~7) | (picks >> 3 * (lane & 7) & 7));
}

uint BUILTIN(permlane64_i32)(uint value) { return __rosehip_shuffle(value, __rosehip_lane() ^ 32); }
uint BUILTIN(writelane_i32)(uint value, uint lane, uint old) {
  return lane % __rosehip_warp_size() == __rosehip_lane() ? value : old;
}

// Each lane of a row of 16 has a nibble, which picks a lane of `row`.
static uint pick_in_row(uint old, uint value, uint row, ulong picks, bool zero_fills) {
  uint source = (row & ~15) | (picks >> 4 * (__rosehip_lane() & 15) & 15), moved = __rosehip_shuffle(value, source);
  return (__rosehip_shuffle(1, source) | zero_fills) ? moved : old;
}

uint __rosehip_amdgcn_permlane16_i32(uint old, uint value, uint low, uint high, int reads_idle, int zero_fills) {
  return pick_in_row(old, value, __rosehip_lane(), upsample(high, low), reads_idle | zero_fills);
}

uint __rosehip_amdgcn_permlanex16_i32(uint old, uint value, uint low, uint high, int reads_idle, int zero_fills) {
  return pick_in_row(old, value, __rosehip_lane() ^ 16, upsample(high, low), reads_idle | zero_fills);
}

void INSTRUCTION(s_barrier)(void) { __rosehip_barrier(); }
SAME_1(INSTRUCTION(v_readfirstlane_b32), uint, uint, BUILTIN(readfirstlane_i32))
SAME_2(INSTRUCTION(v_readlane_b32), uint, uint, uint, BUILTIN(readlane_i32))
SAME_3(INSTRUCTION(v_writelane_b32), uint, uint, uint, uint, BUILTIN(writelane_i32))
SAME_2(INSTRUCTION(v_mbcnt_lo_u32_b32), uint, uint, uint, BUILTIN(mbcnt_lo))
SAME_2(INSTRUCTION(v_mbcnt_hi_u32_b32), uint, uint, uint, BUILTIN(mbcnt_hi))
SAME_2(INSTRUCTION(ds_bpermute_b32), uint, uint, uint, BUILTIN(ds_bpermute))
SAME_2(INSTRUCTION(ds_permute_b32), uint, uint, uint, BUILTIN(ds_permute))
SAME_2(INSTRUCTION(ds_swizzle_b32), uint, uint, uint, BUILTIN(ds_swizzle))

// Combines the values of the active lanes, in their order.
#define REDUCTION(name, T, Bits, shuffle, combined)                                                                    \
  static T reduce_##name(T value) {                                                                                    \
    ulong left = __rosehip_ballot(1);                                                                                  \
    T a = as_##T((Bits)shuffle(as_##Bits(value), __builtin_ctzl(left)));                                               \
    while (left &= left - 1) {                                                                                         \
      T b = as_##T((Bits)shuffle(as_##Bits(value), __builtin_ctzl(left)));                                             \
      a = combined;                                                                                                    \
    }                                                                                                                  \
    return a;                                                                                                          \
  }                                                                                                                    \
  T __ockl_wfred_##name(T value) { return reduce_##name(value); }

#define OF_NUMBERS(suffix, T, Bits, shuffle)                                                                           \
  REDUCTION(add_##suffix, T, Bits, shuffle, a + b)                                                                     \
  REDUCTION(min_##suffix, T, Bits, shuffle, b < a || a != a ? b : a)                                                   \
  REDUCTION(max_##suffix, T, Bits, shuffle, b > a || a != a ? b : a)

#define OF_INTEGERS(suffix, T, Bits, shuffle)                                                                          \
  OF_NUMBERS(suffix, T, Bits, shuffle)                                                                                 \
  REDUCTION(and_##suffix, T, Bits, shuffle, (a & b))                                                                   \
  REDUCTION(or_##suffix, T, Bits, shuffle, a | b)                                                                      \
  REDUCTION(xor_##suffix, T, Bits, shuffle, a ^ b)

#define WAVE_REDUCE(name, T, result)                                                                                   \
  T BUILTIN(wave_reduce_##name)(T value, int strategy) { return result(value); }

#define REDUCTIONS(bits, Signed, Unsigned, Real, shuffle)                                                              \
  OF_INTEGERS(i##bits, Signed, Unsigned, shuffle)                                                                      \
  OF_INTEGERS(u##bits, Unsigned, Unsigned, shuffle)                                                                    \
  OF_NUMBERS(f##bits, Real, Unsigned, shuffle)                                                                         \
  WAVE_REDUCE(add_i##bits, Unsigned, reduce_add_u##bits)                                                               \
  WAVE_REDUCE(sub_i##bits, Unsigned, -reduce_add_u##bits)                                                              \
  WAVE_REDUCE(min_i##bits, Signed, reduce_min_i##bits)                                                                 \
  WAVE_REDUCE(max_i##bits, Signed, reduce_max_i##bits)                                                                 \
  WAVE_REDUCE(umin_i##bits, Unsigned, reduce_min_u##bits)                                                              \
  WAVE_REDUCE(umax_i##bits, Unsigned, reduce_max_u##bits)                                                              \
  WAVE_REDUCE(and_i##bits, Unsigned, reduce_and_u##bits)                                                               \
  WAVE_REDUCE(or_i##bits, Unsigned, reduce_or_u##bits)                                                                 \
  WAVE_REDUCE(xor_i##bits, Unsigned, reduce_xor_u##bits)                                                               \
  WAVE_REDUCE(fadd_f##bits, Real, reduce_add_f##bits)                                                                  \
  WAVE_REDUCE(fsub_f##bits, Real, -reduce_add_f##bits)                                                                 \
  WAVE_REDUCE(fmin_f##bits, Real, reduce_min_f##bits)                                                                  \
  WAVE_REDUCE(fmax_f##bits, Real, reduce_max_f##bits)
REDUCTIONS(32, int, uint, float, __rosehip_shuffle)
REDUCTIONS(64, long, ulong, double, shuffle_64)

uint __ockl_lane_u32(void) { return __rosehip_lane(); }
uint __ockl_activelane_u32(void) { return popcount(__rosehip_ballot(1) & ((1ul << __rosehip_lane()) - 1)); }
bool __ockl_wfany_i32(int vote) { return __rosehip_ballot(vote); }
bool __ockl_wfall_i32(int vote) { return !__rosehip_ballot(!vote); }

// Adds to a counter once for each active lane, and gives them all what it was.
static int count_lanes(int *counter, int step) {
  ulong active = __rosehip_ballot(1);
  int before = 0;
  __rosehip_warp_barrier();
  if (__rosehip_lane() == __builtin_ctzl(active))
    before = __scoped_atomic_fetch_add(counter, step * (int)popcount(active), __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __rosehip_warp_barrier();
  return __rosehip_shuffle(before, __builtin_ctzl(active));
}
int BUILTIN(ds_append_p3)(int *counter, int is_volatile) { return count_lanes(counter, 1); }
int BUILTIN(ds_consume_p3)(int *counter, int is_volatile) { return count_lanes(counter, -1); }
