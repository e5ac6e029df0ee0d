// Blocks that wait for each other finish in any order, and occupancy says how many may. On a CPU that is 256 at least.
#include "../cases/check.h"
#include <hip/hip_cooperative_groups.h>

// Each block waits for the next, so none finishes before the last has started. What it holds must outlast the wait.
__global__ void backwards(int *sums, int *out) {
  extern __shared__ int tile[];
  int own[5];
  for (int at = 0; at < 5; at++)
    own[at] = blockIdx.x * at;
  tile[threadIdx.x] = threadIdx.x + blockIdx.x;
  __shared__ int later;
  if (threadIdx.x == blockDim.x - 1) {
    int seen = 1;
    if (blockIdx.x + 1 < gridDim.x)
      while (!(seen = __hip_atomic_load(sums + blockIdx.x + 1, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT))) {
      }
    atomicExch(sums + blockIdx.x, later = seen + 1);
  }
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = later + tile[blockDim.x - 1 - threadIdx.x] + own[threadIdx.x % 5];
}

__global__ void rotate(int *values, int rounds) {
  auto grid = cooperative_groups::this_grid();
  for (int round = 0; round < rounds; round++) {
    int next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = round ? next : grid.thread_rank();
    grid.sync();
  }
}

__global__ void all_wait_for_one_that_fails(volatile int *flag) {
  assert(blockIdx.x != gridDim.x - 1);
  while (!*flag) {
  }
}

int main() {
  hipDeviceProp_t device;
  HIP(hipGetDeviceProperties(&device, 0));
  WANT(device.cooperativeLaunch);
  bool is_cpu = device.maxThreadsPerMultiProcessor == device.maxBlocksPerMultiProcessor * 1024;

  int *sums = poisoned<int>(256), *out = poisoned<int>(256 * 1024);
  for (int threads : {1, 50, 1024}) {
    HIP(hipMemset(sums, 0, 256 * sizeof(int)));
    int each;
    HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, backwards, threads, threads * sizeof(int)));
    int blocks = is_cpu ? 256 : std::min(each * device.multiProcessorCount, 256);
    backwards<<<blocks, threads, threads * sizeof(int)>>>(sums, out);
    want_each(out, blocks * threads, [=](int i) {
      int block = i / threads, thread = i % threads;
      return blocks + 1 - block + threads - 1 - thread + block + block * (thread % 5);
    });
  }

  int each, rounds = 4;
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&each, rotate, 96, 0));
  int blocks = each * device.multiProcessorCount, size = blocks * 96;
  // A driver may not say how many units it has.
  WANT(blocks >= (is_cpu ? 256 : std::min(2, device.multiProcessorCount)));
  WANT(each <= device.maxBlocksPerMultiProcessor && each * 96 <= device.maxThreadsPerMultiProcessor);
  int *values[2] = {poisoned<int>(size), poisoned<int>(size)};
  // Two at once, each with a barrier of its own.
  for (int *&own : values) {
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    void *arguments[] = {&own, &rounds};
    WANT(hipLaunchCooperativeKernel(rotate, blocks + 1, 96, arguments, 0, stream) == hipErrorCooperativeLaunchTooLarge);
    WANT(hipGetLastError() == hipErrorCooperativeLaunchTooLarge);
    HIP(hipLaunchCooperativeKernel(rotate, blocks, 96, arguments, 0, stream));
  }
  for (int *own : values)
    want_each(own, size, [=](int i) { return (i + 3 * 96) % size; });

  HIP(hipMemset(sums, 0, sizeof(int)));
  all_wait_for_one_that_fails<<<std::min(blocks, 200), 1>>>(sums);
  WANT(hipDeviceSynchronize() == hipErrorAssert);
}
