// Kernels whose warps go different ways, but each as a whole.
// FORMS: portable
#include "../cases/check.h"

__device__ int number() { return threadIdx.x + blockDim.x * threadIdx.y; }

__device__ int warp_sum(int value) {
  for (int step = 16; step > 0; step /= 2)
    value += __shfl_xor(value, step);
  return value;
}

__global__ void every_warp(int *out) {
  out[number()] = warp_sum(number()) + __popcll(__ballot(number() % 3 == 0)) + __shfl_down(number(), 1);
}

__global__ void first_warp_finishes(int *out) {
  __shared__ int sums[32];
  int sum = warp_sum(threadIdx.x);
  if (threadIdx.x % 32 == 0)
    sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32)
    sum = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
  out[threadIdx.x] = sum;
}

__global__ void warps_loop_and_return(int *out) {
  int warp = threadIdx.x / 32, value = threadIdx.x % 32;
  out[threadIdx.x] = -1;
  if (warp == 2)
    return;
  for (int round = 0; round < warp; round++)
    value = __shfl(value, (threadIdx.x + 1) % 32);
  out[threadIdx.x] = value;
}

__global__ void volatile_rotation(int *out) {
  __shared__ volatile int values[256];
  values[threadIdx.x] = threadIdx.x;
  if (threadIdx.x > 63)
    values[threadIdx.x] = values[threadIdx.x ^ 31];
  out[threadIdx.x] = values[threadIdx.x ^ 1];
}

int main() {
  int *out = poisoned<int>(256);
  auto sum_of_warp = [](int i) { return 32 * (i & ~31) + 496; };
  every_warp<<<1, dim3(8, 12)>>>(out);
  want_each(out, 96, [&](int i) { return sum_of_warp(i) + (i < 64 ? 11 : 10) + i + (i % 32 != 31); });
  first_warp_finishes<<<1, 256>>>(out);
  want_each(out, 256, [&](int i) { return i < 32 ? 255 * 128 : sum_of_warp(i); });
  warps_loop_and_return<<<1, 256>>>(out);
  want_each(out, 256, [](int i) { return i / 32 == 2 ? -1 : (i + i / 32) % 32; });
  volatile_rotation<<<1, 256>>>(out);
  want_each(out, 256, [](int i) { return i > 63 ? i ^ 30 : i ^ 1; });
}
