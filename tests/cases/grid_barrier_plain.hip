// A plain launch of 64 small blocks, which any GPU holds at once, passes a home-made grid barrier.
// TIMEOUT: 20
#include "check.h"
__global__ void twoSteps(unsigned *arrived, int *a, int *out) {
  if (threadIdx.x == 0) {
    a[blockIdx.x] = blockIdx.x;
    __threadfence();
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
    __threadfence();
  }
  __syncthreads();
  if (threadIdx.x == 1)
    out[blockIdx.x] = a[gridDim.x - 1 - blockIdx.x];
}
int main() {
  const int n = 64;
  auto arrived = poisoned<unsigned>(1);
  int *a = poisoned<int>(n), *out = poisoned<int>(n);
  HIP(hipMemset(arrived, 0, 4));
  twoSteps<<<n, 64>>>(arrived, a, out);
  want_each(out, n, [=](int b) { return n - 1 - b; });
}
