// Warp functions with whole and partial masks, counting barriers, and cooperative groups.
// STDERR: grid_group::sync: Device-side assertion
// BUILD: narrow
// BUILD: wide -mwavefrontsize64
#include "parts/expect.h"
#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

constexpr unsigned long long all_lanes = ~0ull >> (64 - warpSize), even_lanes = 0x5555555555555555 & all_lanes;

struct Odd {
  char tag;
  short values[3];
};

__global__ void shuffles() {
  int lane = __lane_id(), id = hidden(int(threadIdx.x)), base = id - lane;
  EXPECT(lane == id % warpSize && (__lanemask_lt() | __lanemask_eq() | __lanemask_gt()) == all_lanes);
  EXPECT(__shfl(id, -1) == base + warpSize - 1 && __shfl_sync(all_lanes, id, 11, 8) == (id & ~7) + 3);
  EXPECT(__shfl_up(id, 3, 8) == (lane % 8 < 3 ? id : id - 3) && __shfl_down(id, 3, 8) == (lane % 8 > 4 ? id : id + 3));
  EXPECT(__shfl_xor(id, 8, 8) == (id & ~8) && __shfl_xor_sync(all_lanes, id, hidden(21)) == (id ^ 21));

  int other = id ^ 1;
  EXPECT(__shfl_xor(bool(id & 1), 1) == bool(other & 1) && __shfl_xor((signed char)-id, 1) == -other);
  EXPECT(__shfl_xor(id * 0x100000001ll, 1) == other * 0x100000001ll);
  EXPECT(__shfl_xor(make_float3(id, 2 * id, 3 * id), 1) == make_float3(1, 2, 3) * other);
  Odd odd = __shfl_xor(Odd{char(id), {1, 2, short(-id)}}, 1);
  EXPECT(odd.tag == other && odd.values[2] == -other && __shfl_xor(&zeros[id % 64], 1) == &zeros[other % 64]);
}

__global__ void doubles() {
  int lane = hidden(int(__lane_id()));
  EXPECT(__shfl_xor(lane + 0.1, 1) == (lane ^ 1) + 0.1 && __match_any(lane % 2 * 1e100) == even_lanes << lane % 2);
}

__global__ void votes() {
  int lane = hidden(int(__lane_id())), same;
  EXPECT(__ballot(lane % 2 == 0) == even_lanes && __any(lane == 7) && !__all(lane != 7));
  EXPECT(__match_any(lane % 2 * 1e30f) == even_lanes << lane % 2 && __match_all(lane, &same) == 0 && !same);
  EXPECT(__reduce_add_sync(all_lanes, lane) == warpSize * (warpSize - 1) / 2);

  // Each half of the lanes brings its own mask to the same call.
  unsigned long long mine = even_lanes << lane % 2;
  EXPECT(__ballot_sync(mine, lane < 4) == (mine & 15) && __all_sync(mine, lane % 2) == lane % 2);
  EXPECT(__match_all_sync(mine, lane % 2, &same) == mine && same && __match_any_sync(mine, 0) == mine);
  EXPECT(__reduce_max_sync(mine, -lane) == -(lane % 2) &&
         __reduce_min_sync(mine, 0u - lane) == (lane % 2 ? 1u - warpSize : 0));

  if (lane % 8 == 3 && lane < 32) {
    constexpr unsigned long long these = 0x08080808;
    __syncwarp(these);
    EXPECT(__activemask() == these && __any_sync(these, lane == 27) && __shfl_sync(these, lane, 19) == 19);
    EXPECT(__reduce_add_sync(these, lane) == 60 && __reduce_and_sync(these, lane) == 3);
    EXPECT(__reduce_or_sync(these, lane) == 27 && __reduce_xor_sync(these, 1u << lane) == these);
  }

  // Thread 0 is among those that leave.
  if (threadIdx.x % 3 == 0)
    return;
  EXPECT(__syncthreads_count(threadIdx.x < 90) == 60);
  EXPECT(__syncthreads_and(threadIdx.x % 3));
  EXPECT(!__syncthreads_and(threadIdx.x != 100));
  EXPECT(__syncthreads_or(threadIdx.x == 100));
  EXPECT(!__syncthreads_or(threadIdx.x == 99));
}

// Works on any kind of group, through its base class.
__device__ int sum_over(cg::thread_group group, int *scratch, int value) {
  for (unsigned step = group.size() / 2; step; step /= 2) {
    scratch[group.thread_rank()] = value;
    group.sync();
    value += scratch[group.thread_rank() ^ step];
    group.sync();
  }
  return value;
}

__global__ void tiles() {
  __shared__ int scratch[128];
  cg::thread_block block = cg::this_thread_block();
  int rank = block.thread_rank();
  EXPECT(rank == threadIdx.x + 16 * threadIdx.y && cg::group_size(block) == 128 && block.group_index().x == blockIdx.x);
  EXPECT(sum_over(block, scratch, rank) == 127 * 64 && cg::this_thread().size() == 1);
  EXPECT(sum_over(cg::tiled_partition(block, hidden(4)), scratch + (rank & ~3), rank) == 4 * (rank & ~3) + 6);

  cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  EXPECT(tile.thread_rank() == rank % 16 && tile.meta_group_rank() == rank / 16 && tile.meta_group_size() == 8);
  EXPECT(tile.shfl(rank, 2) == (rank & ~15) + 2 && tile.shfl_down(rank, 15) == (rank % 16 ? rank : rank + 15));
  EXPECT(tile.ballot(rank % 16 > 11) == 0xf000 && tile.any(rank == 17) == (rank / 16 == 1));
  auto quad = cg::tiled_partition<4>(tile);
  EXPECT(quad.meta_group_rank() == rank % 16 / 4 && quad.meta_group_size() == 4);
  EXPECT(quad.match_any(rank & 1) == 5 << rank % 2 && quad.shfl_xor(rank, 3) == (rank ^ 3));

  cg::coalesced_group side = cg::binary_partition(tile, rank % 16 >= 5);
  EXPECT(side.size() == (rank % 16 < 5 ? 5 : 11) && side.shfl(rank, 0) % 16 == (rank % 16 < 5 ? 0 : 5));
}

// The block has 43 threads.
__global__ void last_tile() {
  int rank = threadIdx.x;
  cg::thread_group tile = cg::tiled_partition(cg::this_thread_block(), hidden(8));
  EXPECT(tile.size() == (rank < 40 ? 8 : 3) && tile.thread_rank() == rank % 8);
  EXPECT(cg::tiled_partition(tile, 2).size() == (rank < 42 ? 2 : 1) &&
         cg::tiled_partition(tile, 16).size() == tile.size());
}

__global__ void coalesced() {
  int lane = hidden(int(__lane_id())), same;
  if (lane % 3 != 1 || lane > 30)
    return;
  cg::coalesced_group group = cg::coalesced_threads();
  EXPECT(group.size() == 10 && group.thread_rank() == lane / 3 && group.ballot(lane > 20) == 0x380);
  EXPECT(group.shfl(lane, 12) == 7 && group.shfl_up(lane, 1) == max(lane - 3, 1));
  EXPECT(group.shfl_down(lane, 2) == (lane > 22 ? lane : lane + 6) && group.match_all(5, same) == 0x3ff && same);
  cg::coalesced_group part = cg::tiled_partition(group, 4);
  EXPECT(part.size() == (lane > 24 ? 2 : 4) && part.thread_rank() == lane / 3 % 4 && part.meta_group_size() == 3);
  EXPECT(part.meta_group_rank() == lane / 12 && part.shfl(lane, 0) == lane / 12 * 12 + 1);
}

// Each round, every thread reads what the thread at the far end of the grid wrote.
__global__ void mirror(int *values) {
  cg::grid_group grid = cg::this_grid();
  int rank = grid.thread_rank(), far = grid.size() - 1 - rank;
  cg::multi_grid_group grids = cg::this_multi_grid();
  EXPECT(grid.is_valid() && !grids.is_valid() && grids.num_grids() == 1 && grids.grid_rank() == 0);
  EXPECT(grids.thread_rank() == rank && grids.size() == grid.size());
  for (int round = 0; round < 20; round++) {
    values[rank] = round * 1000 + rank;
    grid.sync();
    EXPECT(values[far] == round * 1000 + far);
    cg::sync(grids);
  }
}

int main() {
  shuffles<<<1, 128>>>();
  want_expectations_met();
  votes<<<2, 128>>>();
  doubles<<<1, 128>>>();
  want_expectations_met();
  tiles<<<2, dim3(16, 8)>>>();
  want_expectations_met();
  last_tile<<<1, 43>>>();
  coalesced<<<1, 128>>>();
  want_expectations_met();

  int units, blocks_each;
  HIP(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, mirror, 96, 0));
  int blocks = std::min(units * blocks_each, 4), *values = poisoned<int>(96 * blocks);
  void *arguments[] = {&values};
  HIP(hipLaunchCooperativeKernel(mirror, blocks, 96, arguments, 0, nullptr));
  want_expectations_met();

  // Under a plain launch the blocks might wait for each other for ever.
  mirror<<<64, 2>>>(poisoned<int>(128));
  WANT(hipDeviceSynchronize() == hipErrorAssert);
}
