// The __builtin_amdgcn_ functions that involve one thread only. The device linker sends llvm.amdgcn.a.b to
// __rosehip_amdgcn_a_b. Those that involve a warp are in warp.cl, and the float approximations in
// math/approximate.h.

#include "primitives.h"

#define AXIS(name, axis)                                                                                               \
  uint __rosehip_amdgcn_workitem_id_##name(void) { return __rosehip_thread_index(axis); }                              \
  uint __rosehip_amdgcn_workgroup_id_##name(void) { return __rosehip_block_index(axis); }
AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

// Hints to AMD's scheduler. A loop that sleeps is polling, and so lets other threads run anyway.
void __rosehip_amdgcn_s_sleep(int cycles) {}
void __rosehip_amdgcn_s_waitcnt(int counts) {}
void __rosehip_amdgcn_s_setprio(short priority) {}
void __rosehip_amdgcn_sched_barrier(int mask) {}
void __rosehip_amdgcn_sched_group_barrier(int mask, int size, int id) {}

double __rosehip_amdgcn_rcp_f64(double x) { return 1 / x; }
double __rosehip_amdgcn_rsq_f64(double x) { return 1 / __builtin_sqrt(x); }
double __rosehip_amdgcn_sqrt_f64(double x) { return __builtin_sqrt(x); }

// A NaN among the three gives the least of the others.
float __rosehip_amdgcn_fmed3_f32(float a, float b, float c) {
  float low = __builtin_fminf(a, b), high = __builtin_fmaxf(a, b);
  return a != a || b != b || c != c ? __builtin_fminf(low, c) : __builtin_fmaxf(low, __builtin_fminf(high, c));
}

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

#define DOT_OF_BYTES(name, Sum, Byte)                                                                                  \
  Sum __rosehip_amdgcn_##name(uint a, uint b, Sum sum, int saturates) {                                                \
    Sum products = 0;                                                                                                  \
    _Pragma("unroll") for (uint shift = 0; shift < 32; shift += 8) products +=                                         \
        (Byte)(a >> shift) * (Byte)(b >> shift);                                                                       \
    return saturates ? __builtin_elementwise_add_sat(sum, products) : (Sum)((uint)sum + (uint)products);               \
  }
DOT_OF_BYTES(sdot4, int, char)
DOT_OF_BYTES(udot4, uint, uchar)
