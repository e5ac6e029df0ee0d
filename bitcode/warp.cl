// AMD's intrinsics for barriers and warps, on Rosehip's primitives. Their controls are constants, so each
// folds to a little lane arithmetic once it is inlined.

#include "primitives.h"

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

// How many of the lanes below this one, among the 32 from `first`, have their bit set.
static uint count_below(uint bits, uint first) {
  uint lane = __rosehip_lane();
  uint below = lane < first ? 0 : lane - first < 32 ? lane - first : 32;
  // All bits is how programs ask for their lane, which must stay plain arithmetic to be seen as consecutive.
  return bits == ~0u ? below : __builtin_popcount(bits & (uint)((1ul << below) - 1));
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
