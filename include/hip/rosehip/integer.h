// Integer and bit intrinsics.
#pragma once

#include <hip/hip_vector_types.h>

// AMD's headers declare these short names, and programs have come to use them.
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;

__ROSEHIP_DEVICE__ unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__ROSEHIP_DEVICE__ unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__ROSEHIP_DEVICE__ int __clz(int x) { return __builtin_clzg(static_cast<unsigned>(x), 32); }
__ROSEHIP_DEVICE__ int __clzll(long long x) { return __builtin_clzg(static_cast<unsigned long long>(x), 64); }
__ROSEHIP_DEVICE__ unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__ROSEHIP_DEVICE__ unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }

__ROSEHIP_DEVICE__ unsigned __ffs(unsigned x) { return __builtin_ctzg(x, -1) + 1; }
__ROSEHIP_DEVICE__ unsigned __ffsll(unsigned long long x) { return __builtin_ctzg(x, -1) + 1; }
template <class T> __ROSEHIP_DEVICE__ unsigned __ffs(T x) { return __ffs(static_cast<unsigned>(x)); }
template <class T> __ROSEHIP_DEVICE__ unsigned __ffsll(T x) { return __ffsll(static_cast<unsigned long long>(x)); }

// The position of the lowest set bit, or -1.
__ROSEHIP_DEVICE__ unsigned __lastbit_u32_u64(unsigned long x) { return __builtin_ctzg(x, -1); }

// The position of the `offset`th set bit from `base` on, upwards or downwards by its sign, or -1.
__ROSEHIP_DEVICE__ int __fns64(unsigned long mask, unsigned base, int offset) {
  if (offset == 0)
    return mask >> base & 1 ? base : -1;
  bool down = offset < 0;
  unsigned long left = down ? __brevll(mask) >> (63 - base) : mask >> base;
  for (unsigned skip = (down ? 0u - offset : offset) - 1; skip && left; skip--)
    left &= left - 1;
  if (!left)
    return -1;
  return down ? base - __builtin_ctzl(left) : base + __builtin_ctzl(left);
}
__ROSEHIP_DEVICE__ int __fns32(unsigned long mask, unsigned base, int offset) {
  return __fns64(static_cast<unsigned>(mask), base, offset);
}
__ROSEHIP_DEVICE__ int __fns(unsigned mask, unsigned base, int offset) { return __fns64(mask, base, offset); }

#define __ROSEHIP_BIT_FIELDS(bits, T)                                                                                  \
  __ROSEHIP_DEVICE__ T __bitextract_u##bits(T from, unsigned offset, unsigned width) {                                 \
    return from >> offset % bits & ((static_cast<T>(1) << width % bits) - 1);                                          \
  }                                                                                                                    \
  __ROSEHIP_DEVICE__ T __bitinsert_u##bits(T into, T field, unsigned offset, unsigned width) {                         \
    T mask = ((static_cast<T>(1) << width % bits) - 1) << offset % bits;                                               \
    return (into & ~mask) | (field << offset % bits & mask);                                                           \
  }
__ROSEHIP_BIT_FIELDS(32, unsigned)
__ROSEHIP_BIT_FIELDS(64, unsigned long)
#undef __ROSEHIP_BIT_FIELDS

__ROSEHIP_DEVICE__ unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__ROSEHIP_DEVICE__ unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__ROSEHIP_DEVICE__ unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__ROSEHIP_DEVICE__ unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

// Each nibble of `selector` picks one of the eight bytes of `low` and `high`.
__ROSEHIP_DEVICE__ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
#pragma unroll
  for (unsigned i = 0; i < 4; i++, selector >>= 4)
    result |= ((selector & 4 ? high : low) >> 8 * (selector & 3) & 0xff) << 8 * i;
  return result;
}

// Averages that cannot overflow: rounded down, and then up.
__ROSEHIP_DEVICE__ int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__ROSEHIP_DEVICE__ unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__ROSEHIP_DEVICE__ int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__ROSEHIP_DEVICE__ unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__ROSEHIP_DEVICE__ unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__ROSEHIP_DEVICE__ int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__ROSEHIP_DEVICE__ int __mulhi(int x, int y) { return static_cast<long long>(x) * y >> 32; }
__ROSEHIP_DEVICE__ unsigned __umulhi(unsigned x, unsigned y) { return static_cast<unsigned long long>(x) * y >> 32; }
__ROSEHIP_DEVICE__ long long __mul64hi(long long x, long long y) { return static_cast<__int128_t>(x) * y >> 64; }
__ROSEHIP_DEVICE__ unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<__uint128_t>(x) * y >> 64;
}

__ROSEHIP_DEVICE__ unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + (x > y ? x - y : y - x); }
__ROSEHIP_DEVICE__ unsigned __sad(int x, int y, unsigned sum) {
  return sum + (x > y ? unsigned(x) - unsigned(y) : unsigned(y) - unsigned(x));
}

__ROSEHIP_DEVICE__ unsigned __mbcnt_lo(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_lo(mask, sum); }
__ROSEHIP_DEVICE__ unsigned __mbcnt_hi(unsigned mask, unsigned sum) { return __builtin_amdgcn_mbcnt_hi(mask, sum); }

// Each byte wraps on its own.
__ROSEHIP_DEVICE__ char4 __hip_hc_add8pk(char4 a, char4 b) { return a + b; }
__ROSEHIP_DEVICE__ char4 __hip_hc_sub8pk(char4 a, char4 b) { return a - b; }
__ROSEHIP_DEVICE__ char4 __hip_hc_mul8pk(char4 a, char4 b) { return a * b; }

namespace __rosehip {
template <class _Sum, class T, unsigned _Rank>
__ROSEHIP_DEVICE__ _Sum dot(HIP_vector_type<T, _Rank> a, HIP_vector_type<T, _Rank> b, _Sum start, bool clamp) {
  constexpr long long highest = _Sum(-1) < 0 ? __INT_MAX__ : ~0u, lowest = _Sum(~highest);
  long long sum = start;
  for (unsigned i = 0; i < _Rank; i++)
    sum += static_cast<long long>(a.__at(i)) * b.__at(i);
  return clamp && sum > highest ? highest : clamp && sum < lowest ? lowest : sum;
}
} // namespace __rosehip

__ROSEHIP_DEVICE__ int amd_mixed_dot(char4 a, char4 b, int sum, bool clamp) { return __rosehip::dot(a, b, sum, clamp); }
__ROSEHIP_DEVICE__ int amd_mixed_dot(short2 a, short2 b, int sum, bool clamp) {
  return __rosehip::dot(a, b, sum, clamp);
}
__ROSEHIP_DEVICE__ unsigned amd_mixed_dot(uchar4 a, uchar4 b, unsigned sum, bool clamp) {
  return __rosehip::dot(a, b, sum, clamp);
}
__ROSEHIP_DEVICE__ unsigned amd_mixed_dot(ushort2 a, ushort2 b, unsigned sum, bool clamp) {
  return __rosehip::dot(a, b, sum, clamp);
}

// Eight signed or unsigned nibbles in each operand.
__ROSEHIP_DEVICE__ int amd_mixed_dot(int a, int b, int sum, bool clamp) {
  int products = 0;
  for (int shift = 0; shift < 32; shift += 4)
    products += (int(unsigned(a) << shift) >> 28) * (int(unsigned(b) << shift) >> 28);
  return clamp ? __builtin_elementwise_add_sat(sum, products) : int(unsigned(sum) + products);
}
__ROSEHIP_DEVICE__ unsigned amd_mixed_dot(unsigned a, unsigned b, unsigned sum, bool clamp) {
  unsigned products = 0;
  for (int shift = 0; shift < 32; shift += 4)
    products += (a >> shift & 15) * (b >> shift & 15);
  return clamp ? __builtin_elementwise_add_sat(sum, products) : sum + products;
}
