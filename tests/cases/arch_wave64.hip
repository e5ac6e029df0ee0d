// Built with --offload-arch=gfx90a, whose wavefronts have 64 lanes, a 64-lane reduction is right.
// FLAGS: --offload-arch=gfx90a
#include "check.h"
__global__ void sum(int *out) {
  int v = threadIdx.x;
  for (int d = 32; d; d /= 2)
    v += __shfl_down(v, d);
  if (threadIdx.x == 0)
    *out = v;
}
int main() {
  int *out = poisoned<int>(1);
  sum<<<1, 64>>>(out);
  want_each(out, 1, [](int) { return 2016; });
}
