// Each block waits for the block before it by blockIdx, as single-pass scans do.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void chain(int *sums, int *out) {
  __shared__ int before;
  if (threadIdx.x == 0) {
    int seen = 1;
    if (blockIdx.x)
      while (!(seen = atomicAdd(&sums[blockIdx.x - 1], 0))) {
      }
    atomicExch(&sums[blockIdx.x], seen + 1);
    before = seen;
  }
  __syncthreads();
  if (threadIdx.x == 63)
    out[blockIdx.x] = before;
}
int main() {
  int *sums = poisoned<int>(3000), *out = poisoned<int>(3000);
  HIP(hipMemset(sums, 0, 3000 * sizeof(int)));
  chain<<<3000, 64>>>(sums, out);
  want_each(out, 3000, [](int b) { return b + 1; });
}
