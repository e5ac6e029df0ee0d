// Lanes of one warp exchange through volatile shared memory with no barrier, as AMD hardware allows.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void reduce(int *out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x < 32) {
    volatile int *v = s;
    for (int d = 32; d; d /= 2)
      v[threadIdx.x] = v[threadIdx.x] + v[threadIdx.x + d];
  }
  if (threadIdx.x == 0)
    *out = s[0];
}
int main() {
  int *out = poisoned<int>(1);
  reduce<<<1, 64>>>(out);
  want_each(out, 1, [](int) { return 63 * 64 / 2; });
}
