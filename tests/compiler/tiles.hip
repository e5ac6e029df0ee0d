// The block form may turn, pad and fuse blocks. Each thread must still run once, and see its own indices.
// Each case is one thread's function, which the host runs too.
#include "../cases/check.h"
#include <algorithm>
#include <numeric>

#define THREAD __host__ __device__ void operator()(unsigned *out, const unsigned *in, int pitch, Ids id) const

constexpr int CELLS = 1 << 16;

struct Ids {
  dim3 thread, block, size, grid;
  __host__ __device__ int x() const { return block.x * size.x + thread.x; }
  __host__ __device__ int y() const { return block.y * size.y + thread.y; }
  __host__ __device__ int z() const { return block.z * size.z + thread.z; }
};

template <class Case> __global__ void each_thread(unsigned *out, const unsigned *in, int pitch) {
  Case()(out, in, pitch, {threadIdx, blockIdx, blockDim, gridDim});
}

template <class Run> __host__ __device__ void each_index(dim3 size, Run run) {
  for (unsigned at = 0; at < size.x * size.y * size.z; at++)
    run(dim3(at % size.x, at / size.x % size.y, at / size.x / size.y));
}

// No case checks its bounds, so a lane that runs beyond the grid shows.
template <class Case>
void agrees(dim3 grid, dim3 size, int pitch, void (*kernel)(unsigned *, const unsigned *, int) = each_thread<Case>) {
  std::vector<unsigned> input(CELLS);
  std::iota(input.begin(), input.end(), 1);
  unsigned *in = poisoned<unsigned>(CELLS), *out = poisoned<unsigned>(CELLS);
  std::vector<unsigned> expected = fetch(out, CELLS);
  HIP(hipMemcpy(in, input.data(), CELLS * sizeof(unsigned), hipMemcpyHostToDevice));
  kernel<<<grid, size, CELLS / 4>>>(out, in, pitch);
  each_index(grid, [&](dim3 block) {
    each_index(size, [&](dim3 thread) { Case()(expected.data(), input.data(), pitch, {thread, block, size, grid}); });
  });
  std::printf("%s: %u %u %u\n", __PRETTY_FUNCTION__, size.x, size.y, size.z);
  want_each(out, CELLS, [&](int at) { return expected[at]; });
  HIP(hipFree(in));
  HIP(hipFree(out));
}

__host__ __device__ void add(unsigned *out, const unsigned *in, long at, unsigned more) { out[at] += in[at] + more; }

struct AlongX {
  THREAD { add(out, in, (id.z() * pitch + id.y()) * pitch + id.x(), id.grid.x * 100 + id.grid.y * 10 + id.grid.z); }
};
struct AlongY {
  THREAD { add(out, in, id.x() * pitch + id.y(), id.grid.x * 100 + id.grid.y + id.thread.x * id.block.x); }
};
struct AlongZ {
  THREAD { add(out, in, (id.x() * pitch + id.y()) * pitch + id.z(), id.grid.x * 100 + id.grid.z * id.size.z); }
};
// The two terms of the place lie far apart, and are wide.
struct Scattered {
  THREAD {
    size_t start = size_t(id.block.x) * id.size.x;
    add(out + id.thread.x, in + id.thread.x, start + id.y() * pitch, 0);
  }
};
struct OverTheGrid {
  THREAD {
    for (int x = id.x(); x < pitch; x += id.grid.x * id.size.x)
      add(out, in, id.y() * pitch + x, id.x() == 0);
  }
};

// Each of these can tell which block it is in.
template <int WAY> struct Tells {
  __host__ __device__ __attribute__((noinline)) static unsigned called(unsigned index) { return index * index; }
  THREAD {
    unsigned start = id.block.x * id.size.x;
    unsigned ways[] = {id.thread.x,         id.block.x,           start + 2 * id.thread.x, id.thread.x == 3 ? 7u : 0,
                       called(id.thread.x), start == id.thread.x, start ^ id.thread.x};
    add(out, in, id.y() * pitch + id.x(), ways[WAY]);
  }
};
// The start wraps in 32 bits, so it is not the same to add the thread's index before.
struct Wraps {
  THREAD { add(out, in, id.y() * pitch + id.x(), (size_t(id.block.x * id.size.x - 3) + id.thread.x) >> 32); }
};

// Each thread takes the word of the one at the other end of its block, and the count of the block's threads.
template <bool IS_TURNED> struct Mirrored {
  __host__ __device__ static int cell(int pitch, Ids id) {
    return IS_TURNED ? id.x() * pitch + id.y() : id.y() * pitch + id.x();
  }
  THREAD {
    Ids other = id;
    other.thread.x = id.size.x - 1 - id.thread.x, other.thread.y = id.size.y - 1 - id.thread.y;
    out[cell(pitch, id)] += in[cell(pitch, other)] + id.size.x * id.size.y;
  }
};

template <bool IS_TURNED> __global__ void mirror(unsigned *out, const unsigned *in, int pitch) {
  extern __shared__ unsigned count[];
  unsigned *tile = count + 1;
  int cell = Mirrored<IS_TURNED>::cell(pitch, {threadIdx, blockIdx, blockDim, gridDim});
  int own = IS_TURNED ? threadIdx.x * blockDim.y + threadIdx.y : threadIdx.y * blockDim.x + threadIdx.x;
  // No thread returns, but the compiler cannot know that.
  if (cell < 0)
    return;
  if (own == 0)
    *count = 0;
  tile[own] = in[cell];
  __syncthreads();
  atomicAdd(count, 1);
  __syncthreads();
  out[cell] += tile[blockDim.x * blockDim.y - 1 - own] + *count;
}

// Threads leave in different rounds, and each barrier counts only those that are left.
struct Leaves {
  __host__ __device__ static int rounds(dim3 thread) { return thread.x < 3 ? 0 : thread.y % 4; }
  THREAD {
    each_index(id.size,
               [&](dim3 other) { out[id.y() * pitch + id.x()] += std::min(rounds(id.thread), rounds(other)); });
  }
};

__global__ void leave(unsigned *out, const unsigned *in, int pitch) {
  __shared__ unsigned counts[4];
  Ids id{threadIdx, blockIdx, blockDim, gridDim};
  if (threadIdx.x < 4 && threadIdx.y == 0)
    counts[threadIdx.x] = 0;
  __syncthreads();
  for (int round = 0; round < Leaves::rounds(threadIdx); round += in[0]) {
    atomicAdd(&counts[round], 1);
    __syncthreads();
    out[id.y() * pitch + id.x()] += counts[round];
  }
}

// A graph's node gives back the shape that it was given.
void keeps_shape() {
  unsigned *memory = poisoned<unsigned>(CELLS);
  int pitch = 0;
  void *arguments[] = {&memory, &memory, &pitch};
  hipKernelNodeParams given{}, kept{};
  given.func = reinterpret_cast<void *>(each_thread<AlongX>), given.kernelParams = arguments;
  given.gridDim = dim3(21, 20), given.blockDim = dim3(10, 10);
  hipGraph_t graph;
  hipGraphNode_t node;
  HIP(hipGraphCreate(&graph, 0));
  HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &given));
  HIP(hipGraphKernelNodeGetParams(node, &kept));
  WANT(kept.gridDim.x == 21 && kept.gridDim.y == 20 && kept.blockDim.x == 10 && kept.blockDim.y == 10);
}

template <int... WAYS> void tell() { (agrees<Tells<WAYS>>({23, 30}, {6, 5}, 200), ...); }

int main() {
  agrees<AlongX>({21, 20}, {10, 10}, 250);
  agrees<AlongX>({2, 3}, {10, 10}, 250);
  agrees<AlongX>({7, 9, 8}, {4, 4, 4}, 40);
  agrees<AlongX>({50001}, {1}, 0);
  agrees<AlongX>({9001}, {7}, 0);
  agrees<AlongY>({13, 11}, {16, 16}, 200);
  agrees<AlongY>({5, 3}, {32, 12}, 200);
  agrees<AlongY>({201, 190}, {1}, 200);
  agrees<AlongZ>({4, 4, 7}, {8, 8, 4}, 40);
  agrees<Scattered>({23, 30}, {6, 5}, 200);
  agrees<OverTheGrid>({15, 40}, {8, 2}, 777);
  tell<0, 1, 2, 3, 4, 5, 6>();
  agrees<Wraps>({23, 30}, {6, 5}, 200);
  for (dim3 size : {dim3(18, 18), dim3(8, 8), dim3(16, 9)}) {
    agrees<Mirrored<false>>({5, 4}, size, 100, mirror<false>);
    agrees<Mirrored<true>>({5, 4}, size, 100, mirror<true>);
  }
  for (dim3 size : {dim3(18, 18), dim3(64, 4)})
    agrees<Leaves>({3, 4}, size, 200, leave);
  keeps_shape();
}
