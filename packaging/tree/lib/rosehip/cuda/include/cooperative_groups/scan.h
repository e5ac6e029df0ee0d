/* Scans over a tile or a coalesced group, which HIP's cooperative groups lack. */
#pragma once

#include "reduce.h"

namespace cooperative_groups {

template <class _Group, class T, class _Operator = plus<T>>
__ROSEHIP_DEVICE__ T inclusive_scan(const _Group &group, T value, _Operator combine = {}) {
  for (unsigned step = 1; step < group.size(); step *= 2) {
    T earlier = group.shfl_up(value, step);
    if (group.thread_rank() >= step)
      value = combine(earlier, value);
  }
  return value;
}

/* The first member gets a value-initialised T, whatever the operator is. */
template <class _Group, class T, class _Operator = plus<T>>
__ROSEHIP_DEVICE__ T exclusive_scan(const _Group &group, T value, _Operator combine = {}) {
  T earlier = group.shfl_up(inclusive_scan(group, value, combine), 1);
  return group.thread_rank() ? earlier : T();
}

} // namespace cooperative_groups
