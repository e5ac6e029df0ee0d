// Cooperative groups: the grid, the block, and tiles and other sets of lanes within a warp.
#pragma once

#include <hip/hip_runtime.h>

#if defined(__clang__) && defined(__HIP__)

namespace __rosehip {

__ROSEHIP_DEVICE__ unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }
__ROSEHIP_DEVICE__ unsigned blocks_in_grid() { return gridDim.x * gridDim.y * gridDim.z; }
__ROSEHIP_DEVICE__ unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__ROSEHIP_DEVICE__ unsigned rank_of_block() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }

__ROSEHIP_DEVICE__ void sync_grid() {
  if (!__rosehip_is_cooperative() && blocks_in_grid() > 1)
    __assert_fail("the kernel was started by hipLaunchCooperativeKernel", __FILE__, __LINE__, "grid_group::sync");
  __rosehip_grid_barrier();
}

// The aligned run of `size` lanes that holds the caller.
__ROSEHIP_DEVICE__ unsigned long long tile_lanes(unsigned size) {
  return ~0ull >> (64 - size) << (__lane_id() & -size);
}

} // namespace __rosehip

namespace cooperative_groups {

// Any group. It knows its kind, so a function that takes one works for all.
class thread_group {
public:
  // From the widest to the narrowest.
  enum __kind { __grids, __grid, __block, __tile, __lanes };

  __ROSEHIP_DEVICE__ explicit thread_group(__kind kind, unsigned long long members = 0, unsigned meta_rank = 0,
                                           unsigned meta_size = 1)
      : __members(members), __meta_rank(meta_rank), __meta_size(meta_size), __which(kind) {}

  __ROSEHIP_DEVICE__ unsigned size() const {
    return __which <= __grid    ? __rosehip::blocks_in_grid() * __rosehip::threads_in_block()
           : __which == __block ? __rosehip::threads_in_block()
                                : __popcll(__members);
  }
  __ROSEHIP_DEVICE__ unsigned num_threads() const { return size(); }

  __ROSEHIP_DEVICE__ unsigned thread_rank() const {
    return __which <= __grid ? __rosehip::rank_of_block() * __rosehip::threads_in_block() + __rosehip::rank_in_block()
           : __which == __block ? __rosehip::rank_in_block()
                                : __popcll(__members & __lanemask_lt());
  }

  __ROSEHIP_DEVICE__ bool is_valid() const {
    return __which == __grid ? __rosehip_is_cooperative() : __which != __grids;
  }

  __ROSEHIP_DEVICE__ void sync() const {
    if (__which <= __grid)
      __rosehip::sync_grid();
    else if (__which == __block)
      __syncthreads();
    else
      __rosehip_warp_barrier();
  }

  // The caller's part when the members are dealt, in order, into parts of `count`.
  __ROSEHIP_DEVICE__ thread_group __partition(unsigned count) const {
    unsigned part = thread_rank() / count, parts = (size() + count - 1) / count;
    if (__which != __lanes)
      return thread_group(__tile, __rosehip::tile_lanes(count) & (__which == __tile ? __members : ~0ull), part, parts);
    unsigned long long rest = __members;
    for (unsigned skip = part * count; skip; skip--)
      rest &= rest - 1;
    unsigned long long later = rest;
    for (unsigned skip = count; skip && later; skip--)
      later &= later - 1;
    return thread_group(__lanes, rest ^ later, part, parts);
  }

  __ROSEHIP_DEVICE__ thread_group __checked_partition(unsigned count) const {
    if (!count || count & (count - 1) || count > warpSize)
      __assert_fail("a tile is a power of two, and at most a warp", __FILE__, __LINE__, "tiled_partition");
    // Unlike a tile whose size is a constant, the last one holds only the threads that are left.
    thread_group tile = __partition(count);
    unsigned left = size() - tile.__meta_rank * count;
    if (__which != __lanes && left < count)
      tile.__members &= ~(tile.__members << left);
    return tile;
  }

protected:
  // The lanes of a group that lies within a warp.
  unsigned long long __members;
  unsigned __meta_rank, __meta_size;
  __kind __which;
};

class grid_group : public thread_group {
  __ROSEHIP_DEVICE__ grid_group() : thread_group(__grid) {}
  friend __device__ grid_group this_grid();

public:
  static __ROSEHIP_DEVICE__ void sync() { __rosehip::sync_grid(); }
  static __ROSEHIP_DEVICE__ dim3 group_dim() { return gridDim; }
  static __ROSEHIP_DEVICE__ dim3 dim_blocks() { return gridDim; }
  static __ROSEHIP_DEVICE__ dim3 block_index() { return blockIdx; }
  static __ROSEHIP_DEVICE__ unsigned num_blocks() { return __rosehip::blocks_in_grid(); }
  static __ROSEHIP_DEVICE__ unsigned block_rank() { return __rosehip::rank_of_block(); }
};

// No launch spans devices, so this group is never valid, and holds only the caller's grid.
class multi_grid_group : public thread_group {
  __ROSEHIP_DEVICE__ multi_grid_group() : thread_group(__grids) {}
  friend __device__ multi_grid_group this_multi_grid();

public:
  static __ROSEHIP_DEVICE__ unsigned num_grids() { return 1; }
  static __ROSEHIP_DEVICE__ unsigned grid_rank() { return 0; }
};

class thread_block : public thread_group {
  __ROSEHIP_DEVICE__ thread_block() : thread_group(__block) {}
  friend __device__ thread_block this_thread_block();

public:
  static __ROSEHIP_DEVICE__ void sync() { __syncthreads(); }
  static __ROSEHIP_DEVICE__ unsigned size() { return __rosehip::threads_in_block(); }
  static __ROSEHIP_DEVICE__ unsigned thread_rank() { return __rosehip::rank_in_block(); }
  static __ROSEHIP_DEVICE__ dim3 group_index() { return blockIdx; }
  static __ROSEHIP_DEVICE__ dim3 thread_index() { return threadIdx; }
  static __ROSEHIP_DEVICE__ dim3 group_dim() { return blockDim; }
  static __ROSEHIP_DEVICE__ dim3 dim_threads() { return blockDim; }
};

// A group within a warp. Its ballots and matches have a bit for each rank, not for each lane.
class __lane_group : public thread_group {
public:
  __ROSEHIP_DEVICE__ explicit __lane_group(const thread_group &group) : thread_group(group) {}

  static __ROSEHIP_DEVICE__ void sync() { __rosehip_warp_barrier(); }
  __ROSEHIP_DEVICE__ unsigned meta_group_rank() const { return __meta_rank; }
  __ROSEHIP_DEVICE__ unsigned meta_group_size() const { return __meta_size; }

  __ROSEHIP_DEVICE__ int any(int predicate) const { return vote(predicate) != 0; }
  __ROSEHIP_DEVICE__ int all(int predicate) const { return !any(!predicate); }
  __ROSEHIP_DEVICE__ unsigned long long ballot(int predicate) const { return by_rank(vote(predicate)); }

  template <class T> __ROSEHIP_DEVICE__ unsigned long long match_any(T value) const {
    return by_rank(__match_any(value));
  }
  template <class T> __ROSEHIP_DEVICE__ unsigned long long match_all(T value, int &same) const {
    return by_rank(__match_all_sync(__members, value, &same));
  }

  template <class T> __ROSEHIP_DEVICE__ T shfl(T value, int rank) const { return from_rank(value, rank % size()); }
  template <class T> __ROSEHIP_DEVICE__ T shfl_up(T value, unsigned delta) const {
    return from_rank(value, delta <= thread_rank() ? thread_rank() - delta : thread_rank());
  }
  template <class T> __ROSEHIP_DEVICE__ T shfl_down(T value, unsigned delta) const {
    return from_rank(value, delta < size() - thread_rank() ? thread_rank() + delta : thread_rank());
  }

  __ROSEHIP_DEVICE__ thread_group __split(bool side) const {
    unsigned long long chosen = __ballot(side) & __members, others = __ballot(!side) & __members;
    return thread_group(__lanes, side ? chosen : others, side && others, (chosen != 0) + (others != 0));
  }

  // The caller's part when each member names the lanes of its own.
  __ROSEHIP_DEVICE__ thread_group __among(unsigned long long lanes) const {
    unsigned long long own = lanes & __members, first = own & -own;
    unsigned long long leaders = __ballot(first == __lanemask_eq()) & __members;
    return thread_group(__lanes, own, __popcll(leaders & (first - 1)), __popcll(leaders));
  }

protected:
  template <class T> __ROSEHIP_DEVICE__ T met(T value) const {
    __ROSEHIP_MEET(__members, __shfl);
    return value;
  }

private:
  __ROSEHIP_DEVICE__ unsigned long long vote(int predicate) const {
    __ROSEHIP_MEET(__members, vote);
    return __ballot(predicate) & __members;
  }

  template <class T> __ROSEHIP_DEVICE__ T from_rank(T value, unsigned rank) const {
    return __rosehip::shuffle(met(value), __fns64(__members, 0, rank + 1));
  }

  __ROSEHIP_DEVICE__ unsigned long long by_rank(unsigned long long lanes) const {
    if (__which == __tile)
      return (lanes & __members) >> __builtin_ctzll(__members);
    unsigned long long ranks = 0, bit = 1;
    for (unsigned long long rest = __members; rest; rest &= rest - 1, bit <<= 1)
      ranks |= lanes & rest & -rest ? bit : 0;
    return ranks;
  }
};

class coalesced_group : public __lane_group {
public:
  using __lane_group::__lane_group;
};

class tiled_group : public __lane_group {
public:
  using __lane_group::__lane_group;
};

template <unsigned _Size, class _Parent = void> class thread_block_tile;

// Its size is a constant, so its shuffles have constant patterns, which compile to vector permutes.
template <unsigned _Size> class thread_block_tile<_Size, void> : public tiled_group {
  static_assert(_Size && !(_Size & (_Size - 1)) && _Size <= warpSize, "a tile is a power of two, and at most a warp");

public:
  __ROSEHIP_DEVICE__ explicit thread_block_tile(const thread_group &tile) : tiled_group(tile) {}

  static __host__ __device__ constexpr unsigned size() { return _Size; }
  static __host__ __device__ constexpr unsigned num_threads() { return _Size; }
  static __ROSEHIP_DEVICE__ unsigned thread_rank() { return __lane_id() & (_Size - 1); }

  template <class T> __ROSEHIP_DEVICE__ T shfl(T value, int rank) const { return __shfl(met(value), rank, _Size); }
  template <class T> __ROSEHIP_DEVICE__ T shfl_up(T value, unsigned by) const {
    return __shfl_up(met(value), by, _Size);
  }
  template <class T> __ROSEHIP_DEVICE__ T shfl_down(T value, unsigned by) const {
    return __shfl_down(met(value), by, _Size);
  }
  template <class T> __ROSEHIP_DEVICE__ T shfl_xor(T value, unsigned by) const {
    return __shfl_xor(met(value), by, _Size);
  }
};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size, void> {
public:
  using thread_block_tile<_Size, void>::thread_block_tile;
};

__ROSEHIP_DEVICE__ multi_grid_group this_multi_grid() { return multi_grid_group(); }
__ROSEHIP_DEVICE__ grid_group this_grid() { return grid_group(); }
__ROSEHIP_DEVICE__ thread_block this_thread_block() { return thread_block(); }
__ROSEHIP_DEVICE__ thread_group this_thread() { return this_thread_block().__partition(1); }
__ROSEHIP_DEVICE__ coalesced_group coalesced_threads() {
  return coalesced_group(thread_group(thread_group::__lanes, __activemask()));
}

template <unsigned _Size, class _Parent>
__ROSEHIP_DEVICE__ thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
  static_assert(!__is_base_of(coalesced_group, _Parent), "a coalesced group is tiled by tiled_partition(group, size)");
  return thread_block_tile<_Size, _Parent>(parent.__partition(_Size));
}
__ROSEHIP_DEVICE__ thread_group tiled_partition(const thread_group &parent, unsigned size) {
  return parent.__checked_partition(size);
}
__ROSEHIP_DEVICE__ tiled_group tiled_partition(const tiled_group &parent, unsigned size) {
  return tiled_group(parent.__checked_partition(size));
}
__ROSEHIP_DEVICE__ coalesced_group tiled_partition(const coalesced_group &parent, unsigned size) {
  return coalesced_group(parent.__checked_partition(size));
}

__ROSEHIP_DEVICE__ coalesced_group binary_partition(const __lane_group &parent, bool side) {
  return coalesced_group(parent.__split(side));
}

template <class _Group> __ROSEHIP_DEVICE__ unsigned group_size(const _Group &group) { return group.size(); }
template <class _Group> __ROSEHIP_DEVICE__ unsigned thread_rank(const _Group &group) { return group.thread_rank(); }
template <class _Group> __ROSEHIP_DEVICE__ bool is_valid(const _Group &group) { return group.is_valid(); }
template <class _Group> __ROSEHIP_DEVICE__ void sync(const _Group &group) { group.sync(); }

} // namespace cooperative_groups

#endif
