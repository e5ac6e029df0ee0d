/* Copies that a group shares. As on sm_70, each member has made its part when the call returns. */
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

template <class _Group>
__ROSEHIP_DEVICE__ void memcpy_async(const _Group &group, void *to, const void *from, size_t bytes) {
  for (size_t at = group.thread_rank(); at < bytes; at += group.size())
    static_cast<char *>(to)[at] = static_cast<const char *>(from)[at];
}

template <class _Group, class T>
__ROSEHIP_DEVICE__ void memcpy_async(const _Group &group, T *to, size_t room, const T *from, size_t count) {
  memcpy_async(group, to, from, (count < room ? count : room) * sizeof(T));
}

template <class _Group> __ROSEHIP_DEVICE__ void wait(const _Group &group) { group.sync(); }
template <unsigned _Stages, class _Group> __ROSEHIP_DEVICE__ void wait_prior(const _Group &group) { group.sync(); }

} // namespace cooperative_groups
