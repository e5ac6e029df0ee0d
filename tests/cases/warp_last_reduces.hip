// The usual block reduction: only the first warp runs the second round of shuffles.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__device__ int warp_sum(int v) {
  for (int d = warpSize / 2; d; d /= 2)
    v += __shfl_down(v, d);
  return v;
}
__global__ void reduce(int *out) {
  __shared__ int partial[32];
  int v = warp_sum(threadIdx.x + blockIdx.x);
  if (threadIdx.x % warpSize == 0)
    partial[threadIdx.x / warpSize] = v;
  __syncthreads();
  if (threadIdx.x < warpSize)
    v = warp_sum(threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : 0);
  if (threadIdx.x == 0)
    out[blockIdx.x] = v;
}
int main() {
  int *out = poisoned<int>(5);
  for (int n : {64, 256, 1024}) {
    reduce<<<5, n>>>(out);
    want_each(out, 5, [=](int b) { return n * (n - 1) / 2 + b * n; });
  }
}
