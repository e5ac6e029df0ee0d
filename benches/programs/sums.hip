// One histogram, in ways that make many atomic additions to global memory, against the way that makes fewest.
#include "measure.h"
#include <hip/hip_runtime.h>
#include <random>

constexpr int BLOCK = 256, BINS = BLOCK, VALUES = 1 << 22, FEW_BLOCKS = 128;

template <class T> __global__ void in_global(T *bins, const unsigned char *in, int n) {
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += gridDim.x * blockDim.x)
    atomicAdd(&bins[in[at]], T(1));
}

__global__ void in_shared(int *bins, const unsigned char *in, int n) {
  __shared__ int counts[BINS];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int at = blockIdx.x * blockDim.x + threadIdx.x; at < n; at += gridDim.x * blockDim.x)
    atomicAdd(&counts[in[at]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  unsigned char *in;
  int *ours, *theirs;
  float *floats;
  HIP(hipMallocManaged(&in, VALUES));
  for (void **bins : {(void **)&ours, (void **)&theirs, (void **)&floats})
    HIP(hipMallocManaged(bins, BINS * sizeof(int)));
  std::generate_n(in, VALUES, std::mt19937());
  auto launch = [&](auto kernel, int blocks, auto *bins) -> Work {
    return [=] {
      std::fill_n(bins, BINS, 0);
      kernel<<<blocks, BLOCK>>>(bins, in, VALUES);
      HIP(hipDeviceSynchronize());
    };
  };
  Work baseline = launch(in_shared, FEW_BLOCKS, theirs);
  auto row = [&](const std::string &name, auto kernel, int blocks, auto *bins) {
    if (!wanted("sums/" + name))
      return;
    Work rosehip = launch(kernel, blocks, bins);
    rosehip(), baseline();
    REQUIRE(std::equal(bins, bins + BINS, theirs));
    report("sums/" + name, compare(9, rosehip, baseline));
  };
  row("each_thread_once", in_global<int>, VALUES / BLOCK, ours);
  row("grid_stride", in_global<int>, FEW_BLOCKS, ours);
  row("floats", in_global<float>, FEW_BLOCKS, floats);
  row("shared_in_many_blocks", in_shared, VALUES / BLOCK, ours);
}
