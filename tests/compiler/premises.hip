// A kernel is lowered anew for unit strides, for the width of a tile, and for a grid that covers its loop. No other
// launch may run that code.
// BUILD: optimised
#include "../cases/check.h"
#include <numeric>

constexpr int THREADS = 200, CELLS = 2048, MIDDLE = 1024;

struct View {
  const char *data;
  long bytes;
};

// The strides are in elements, in bytes, and narrow. The wide one also adds its high word.
__global__ void gather(int *out, int out_step, View left, const int *right, short right_step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < THREADS; i += gridDim.x * blockDim.x)
    out[i * out_step] = *reinterpret_cast<const int *>(left.data + i * int(left.bytes)) * CELLS +
                        right[i * right_step] + int(left.bytes >> 32);
}

struct Strides {
  int out;
  long left;
  short right;
};

void check(int *out, Strides given) {
  std::vector<int> got = fetch(out, CELLS);
  for (int i = 0; i < THREADS; i++)
    WANT(got[i * given.out] ==
         (MIDDLE + i * int(given.left) / 4) * CELLS + MIDDLE + i * given.right + int(given.left >> 32));
  HIP(hipMemset(out, 0, CELLS * sizeof(int)));
}

void strides() {
  std::vector<int> numbers(CELLS);
  std::iota(numbers.begin(), numbers.end(), 0);
  int *in = poisoned<int>(CELLS), *out = poisoned<int>(CELLS);
  HIP(hipMemcpy(in, numbers.data(), CELLS * sizeof(int), hipMemcpyHostToDevice));
  const int *middle = in + MIDDLE;
  Strides own{1, 4, 1};
  View left{reinterpret_cast<const char *>(middle), own.left};

  void *arguments[] = {&out, &own.out, &left, &middle, &own.right};
  hipKernelNodeParams launch{};
  launch.func = reinterpret_cast<void *>(gather), launch.kernelParams = arguments;
  launch.gridDim = dim3(2), launch.blockDim = dim3(64);
  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphExec_t executable;
  HIP(hipGraphCreate(&graph, 0));
  HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));

  // There are more sets than get code of their own.
  for (Strides given :
       {Strides{1, 4, 1}, {1, 4 + (1L << 32), 1}, {3, 8, -1}, {1, -4, 0}, {2, 4, 1}, {2, 8, 1}, {1, 4, 1}}) {
    own = given, left.bytes = given.left;
    gather<<<2, 64>>>(out, own.out, left, middle, own.right);
    check(out, given);
    HIP(hipGraphExecKernelNodeSetParams(executable, node, &launch));
    HIP(hipGraphLaunch(executable, nullptr));
    check(out, given);
  }
}

template <class Index> __global__ void count(int *out, Index bound) {
  for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < bound; i += gridDim.x * blockDim.x)
    out[i]++;
}

__global__ void count_tiles(int *out, long tiles, int width) {
  for (int tile = blockIdx.y; tile < tiles; tile += gridDim.y)
    out[tile * 64 + threadIdx.x] += 1000 * (int(threadIdx.x) / width) + int(threadIdx.x) % width;
}

template <class Index> void bounds() {
  int *out = poisoned<int>(CELLS);
  for (auto [blocks, bound] : {std::pair<int, Index>{2, 128}, {2, 129}, {3, 129}, {1, 129}, {2, 0}, {2, 2000}}) {
    HIP(hipMemset(out, 0, CELLS * sizeof(int)));
    count<<<blocks, 64>>>(out, bound);
    want_each(out, CELLS, [bound = bound](Index i) { return i < bound; });
  }
}

void tiles() {
  int *out = poisoned<int>(CELLS);
  for (auto [tiles, width] : {std::pair{4, 16}, {5, 16}, {-1, 16}, {4, 10}, {4, -16}, {4, 16 + (1 << 16)}}) {
    HIP(hipMemset(out, 0, CELLS * sizeof(int)));
    count_tiles<<<dim3(1, 4), 64>>>(out, tiles, width);
    auto wanted = [tiles = tiles, width = width](int i) {
      return i / 64 < tiles ? 1000 * (i % 64 / width) + i % 64 % width : 0;
    };
    want_each(out, CELLS, wanted);
  }
}

int main() {
  strides();
  bounds<int>();
  bounds<size_t>();
  tiles();
}
