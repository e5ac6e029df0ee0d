// Votes, shuffles, matches and reductions among the lanes of a warp.
//
// Lanes that take the same branch run together, as on an AMD wavefront. So the _sync forms have nothing to wait for,
// and their mask only selects the lanes that count.
#pragma once

#include <hip/rosehip/indices.h>

// cucc defines this to mark each _sync function, whose lanes CUDA would let meet across the arms of a branch.
#ifndef __ROSEHIP_MEET
#define __ROSEHIP_MEET(mask, function) (void)(mask)
#endif
#define __ROSEHIP_SYNC(mask, function) (__ROSEHIP_MEET(mask, function), __rosehip_sync_mask(mask))

namespace __rosehip {

template <class T> struct words {
  static_assert(__is_trivially_copyable(T), "a value that moves between lanes must be trivially copyable");
  static constexpr unsigned count = (sizeof(T) + 3) / 4;
  unsigned word[count];

  __ROSEHIP_DEVICE__ explicit words(const T &value) : word{} { __builtin_memcpy(word, &value, sizeof(T)); }
};

template <class T> __ROSEHIP_DEVICE__ T shuffle(T value, unsigned source) {
  words<T> bits(value);
#pragma unroll
  for (unsigned i = 0; i < words<T>::count; i++)
    bits.word[i] = __rosehip_shuffle(bits.word[i], source);
  __builtin_memcpy(static_cast<void *>(&value), bits.word, sizeof(T));
  return value;
}

template <class T> __ROSEHIP_DEVICE__ bool same_bits(const T &a, const T &b) {
  words<T> left(a), right(b);
  unsigned difference = 0;
#pragma unroll
  for (unsigned i = 0; i < words<T>::count; i++)
    difference |= left.word[i] ^ right.word[i];
  return difference == 0;
}

template <class _Mask> __ROSEHIP_DEVICE__ unsigned long long lanes(_Mask mask) {
  static_assert(sizeof(_Mask) * 8 >= warpSize, "the mask must have a bit for every lane of the warp");
  return static_cast<unsigned long long>(mask) & (~0ull >> (64 - warpSize));
}

// Combines the values of the active lanes in `mask`, in lane order. Lanes may bring different, disjoint masks.
template <class T, class _Combine> __ROSEHIP_DEVICE__ T reduce(unsigned long long mask, T value, _Combine combine) {
  unsigned lane = __rosehip_lane();
  mask &= __rosehip_ballot(1);
  if (__rosehip_ballot(mask == lanes(~0ull)) == lanes(~0ull)) {
#pragma unroll
    for (unsigned step = 1; step < warpSize; step *= 2) {
      T other = shuffle(value, lane ^ step);
      value = lane & step ? combine(other, value) : combine(value, other);
    }
    return value;
  }
  T total = shuffle(value, mask ? __builtin_ctzll(mask) : lane);
  for (mask &= mask - 1; __rosehip_ballot(mask != 0); mask &= mask - 1) {
    T other = shuffle(value, mask ? __builtin_ctzll(mask) : lane);
    if (mask)
      total = combine(total, other);
  }
  return total;
}

} // namespace __rosehip

__ROSEHIP_DEVICE__ unsigned __lane_id() { return __rosehip_lane(); }
__ROSEHIP_DEVICE__ unsigned long __lanemask_eq() { return 1ul << __lane_id(); }
__ROSEHIP_DEVICE__ unsigned long __lanemask_lt() { return __lanemask_eq() - 1; }
__ROSEHIP_DEVICE__ unsigned long __lanemask_gt() { return __rosehip::lanes(~1ul << __lane_id()); }

__ROSEHIP_DEVICE__ unsigned long long __ballot(int predicate) { return __rosehip_ballot(predicate); }
__ROSEHIP_DEVICE__ unsigned long long __ballot64(int predicate) { return __ballot(predicate); }
__ROSEHIP_DEVICE__ unsigned long long __activemask() { return __ballot(1); }
__ROSEHIP_DEVICE__ int __any(int predicate) { return __ballot(predicate) != 0; }
__ROSEHIP_DEVICE__ int __all(int predicate) { return !__any(!predicate); }

template <class T> __ROSEHIP_DEVICE__ T __shfl(T value, int source, int width = warpSize) {
  return __rosehip::shuffle(value, (__lane_id() & -width) + (source & (width - 1)));
}

template <class T> __ROSEHIP_DEVICE__ T __shfl_up(T value, unsigned delta, int width = warpSize) {
  int lane = __lane_id(), source = lane - delta;
  return __rosehip::shuffle(value, source < (lane & -width) ? lane : source);
}

template <class T> __ROSEHIP_DEVICE__ T __shfl_down(T value, unsigned delta, int width = warpSize) {
  int lane = __lane_id();
  return __rosehip::shuffle(value, int((lane & (width - 1)) + delta) >= width ? lane : lane + delta);
}

// A lane may read from an earlier group of `width` lanes, but not from a later one.
template <class T> __ROSEHIP_DEVICE__ T __shfl_xor(T value, int flips, int width = warpSize) {
  int lane = __lane_id(), source = lane ^ flips;
  return __rosehip::shuffle(value, source >= (lane & -width) + width ? lane : source);
}

// Each round settles the lowest lane that is left, and all those that hold its value.
template <class T> __ROSEHIP_DEVICE__ unsigned long long __match_any(T value) {
  unsigned long long peers = 0;
  for (unsigned long long left = __activemask(); left;) {
    bool same = __rosehip::same_bits(value, __rosehip::shuffle(value, __builtin_ctzll(left)));
    unsigned long long group = __ballot(same);
    peers = same ? group : peers;
    left &= ~group;
  }
  return peers;
}

template <class _Mask, class T> __ROSEHIP_DEVICE__ unsigned long long __match_any_sync(_Mask mask, T value) {
  __ROSEHIP_SYNC(mask, match);
  return __match_any(value) & __rosehip::lanes(mask);
}

template <class _Mask, class T> __ROSEHIP_DEVICE__ unsigned long long __match_all_sync(_Mask mask, T value, int *same) {
  __ROSEHIP_SYNC(mask, match);
  unsigned long long group = __rosehip::lanes(mask) & __activemask();
  T first = __rosehip::shuffle(value, group ? __builtin_ctzll(group) : __lane_id());
  *same = (__ballot(!__rosehip::same_bits(value, first)) & group) == 0;
  return *same ? __rosehip::lanes(mask) : 0;
}

template <class T> __ROSEHIP_DEVICE__ unsigned long long __match_all(T value, int *same) {
  return __match_all_sync(__activemask(), value, same);
}

#ifndef HIP_DISABLE_WARP_SYNC_BUILTINS

// Templates, so that a program's own stand-in for releases of HIP that lack this function is chosen over them.
template <class = void> __ROSEHIP_DEVICE__ void __syncwarp() {
  __ROSEHIP_MEET(~0ull, barrier);
  __rosehip_warp_barrier();
}
template <class _Mask> __ROSEHIP_DEVICE__ void __syncwarp(_Mask mask) {
  __ROSEHIP_SYNC(mask, barrier);
  __rosehip_warp_barrier();
}

template <class _Mask> __ROSEHIP_DEVICE__ unsigned long long __ballot_sync(_Mask mask, int predicate) {
  __ROSEHIP_SYNC(mask, vote);
  return __ballot(predicate) & __rosehip::lanes(mask);
}
template <class _Mask> __ROSEHIP_DEVICE__ int __any_sync(_Mask mask, int predicate) {
  return __ballot_sync(mask, predicate) != 0;
}
template <class _Mask> __ROSEHIP_DEVICE__ int __all_sync(_Mask mask, int predicate) {
  return !__any_sync(mask, !predicate);
}

#define __ROSEHIP_SHUFFLE_SYNC(name, Operand)                                                                          \
  template <class _Mask, class T>                                                                                      \
  __ROSEHIP_DEVICE__ T name##_sync(_Mask mask, T value, Operand operand, int width = warpSize) {                       \
    __ROSEHIP_SYNC(mask, name);                                                                                        \
    return name(value, operand, width);                                                                                \
  }
__ROSEHIP_SHUFFLE_SYNC(__shfl, int)
__ROSEHIP_SHUFFLE_SYNC(__shfl_up, unsigned)
__ROSEHIP_SHUFFLE_SYNC(__shfl_down, unsigned)
__ROSEHIP_SHUFFLE_SYNC(__shfl_xor, int)
#undef __ROSEHIP_SHUFFLE_SYNC

#define __ROSEHIP_REDUCE_SYNC(name, combined)                                                                          \
  template <class _Mask, class T> __ROSEHIP_DEVICE__ T __reduce_##name##_sync(_Mask mask, T value) {                   \
    __ROSEHIP_SYNC(mask, reduction);                                                                                   \
    return __rosehip::reduce(__rosehip::lanes(mask), value, [](T a, T b) -> T { return combined; });                   \
  }
__ROSEHIP_REDUCE_SYNC(add, a + b)
__ROSEHIP_REDUCE_SYNC(min, b < a ? b : a)
__ROSEHIP_REDUCE_SYNC(max, a < b ? b : a)
__ROSEHIP_REDUCE_SYNC(and, a &b)
__ROSEHIP_REDUCE_SYNC(or, a | b)
__ROSEHIP_REDUCE_SYNC(xor, a ^ b)
#undef __ROSEHIP_REDUCE_SYNC

#endif

// AMD's lane exchanges. The permutes take a byte address: four times the lane.
__ROSEHIP_DEVICE__ unsigned __hip_ds_bpermute(int address, unsigned value) {
  return __builtin_amdgcn_ds_bpermute(address, value);
}
__ROSEHIP_DEVICE__ unsigned __hip_ds_permute(int address, unsigned value) {
  return __builtin_amdgcn_ds_permute(address, value);
}
__ROSEHIP_DEVICE__ float __hip_ds_bpermutef(int address, float value) {
  return __builtin_bit_cast(float, __hip_ds_bpermute(address, __builtin_bit_cast(unsigned, value)));
}
__ROSEHIP_DEVICE__ float __hip_ds_permutef(int address, float value) {
  return __builtin_bit_cast(float, __hip_ds_permute(address, __builtin_bit_cast(unsigned, value)));
}
template <int _Pattern> __ROSEHIP_DEVICE__ unsigned __hip_ds_swizzle_N(unsigned value) {
  return __builtin_amdgcn_ds_swizzle(value, _Pattern);
}
template <int _Pattern> __ROSEHIP_DEVICE__ float __hip_ds_swizzlef_N(float value) {
  return __builtin_bit_cast(float, __hip_ds_swizzle_N<_Pattern>(__builtin_bit_cast(unsigned, value)));
}
template <int _Control, int _Rows, int _Banks, bool _ZeroFill> __ROSEHIP_DEVICE__ int __hip_move_dpp_N(int value) {
  return __builtin_amdgcn_mov_dpp(value, _Control, _Rows, _Banks, _ZeroFill);
}
#define __hip_ds_swizzle(value, pattern) __hip_ds_swizzle_N<(pattern)>((value))
#define __hip_ds_swizzlef(value, pattern) __hip_ds_swizzlef_N<(pattern)>((value))
#define __hip_move_dpp(value, control, rows, banks, zero_fill)                                                         \
  __hip_move_dpp_N<(control), (rows), (banks), (zero_fill)>((value))
