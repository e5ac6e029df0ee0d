// The first warp spins on a flag that the last warp of its block sets.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void hand_over(int *out) {
  __shared__ int flag;
  if (threadIdx.x == 0)
    flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    int seen;
    while (!(seen = atomicAdd(&flag, 0))) {
    }
    *out = seen;
  }
  if (threadIdx.x == 255)
    atomicExch(&flag, 42);
}
int main() {
  int *out = poisoned<int>(1);
  hand_over<<<1, 256>>>(out);
  want_each(out, 1, [](int) { return 42; });
}
