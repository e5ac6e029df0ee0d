/* Reductions over a tile or a coalesced group, which HIP's cooperative groups lack. */
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __ROSEHIP_OPERATOR(name, result)                                                                               \
  template <class T> struct name {                                                                                     \
    __ROSEHIP_DEVICE__ T operator()(T a, T b) const { return result; }                                                 \
  };
__ROSEHIP_OPERATOR(plus, a + b)
__ROSEHIP_OPERATOR(less, b < a ? b : a)
__ROSEHIP_OPERATOR(greater, a < b ? b : a)
__ROSEHIP_OPERATOR(bit_and, (a & b))
__ROSEHIP_OPERATOR(bit_or, a | b)
__ROSEHIP_OPERATOR(bit_xor, a ^ b)
#undef __ROSEHIP_OPERATOR

/* Every member gets the result. */
template <class _Group, class T, class _Operator>
__ROSEHIP_DEVICE__ T reduce(const _Group &group, T value, _Operator combine) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    T other = group.shfl_down(value, step);
    if (group.thread_rank() + step < group.size())
      value = combine(value, other);
  }
  return group.shfl(value, 0);
}

} // namespace cooperative_groups
