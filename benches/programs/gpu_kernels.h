// Kernels that take the form which GPUs run, and their data.
#pragma once
#include "race.h"
#include <numeric>
#include <random>

constexpr int BLOCK = 256, WARP = 32;
// The last warp is not full.
constexpr int COUNT = 4'000'001;

__device__ void store_sum(int *out, int sum) {
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    sum += __shfl_down(sum, distance);
  if (threadIdx.x % WARP == 0)
    out[(blockIdx.x * blockDim.x + threadIdx.x) / WARP] = sum;
}

__global__ void guarded_warp_sum(int *out, const int *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  store_sum(out, in[i]);
}

__global__ void grid_stride_warp_sum(int *out, const int *in, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  store_sum(out, sum);
}

template <bool returns_early> __global__ void tree(int *out, const int *in, int n) {
  __shared__ int cells[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (returns_early && i >= n)
    return;
  cells[t] = in[i];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half)
      cells[t] += cells[t + half];
    __syncthreads();
  }
  if (t == 0)
    out[blockIdx.x] = cells[0];
}

std::vector<int> random_numbers(int count) {
  std::vector<int> numbers(count);
  std::generate(numbers.begin(), numbers.end(), [engine = std::mt19937()]() mutable { return engine() % 100; });
  return numbers;
}

// For each `span` threads of a grid, the sum of the numbers that they stride over.
Output<int> sums(const std::vector<int> &in, int blocks, int span) {
  Output<int> out{std::vector<int>(blocks * BLOCK / span)};
  for (size_t i = 0; i < in.size(); i++)
    out.expected[i % (blocks * BLOCK) / span] += in[i];
  return out;
}
