// Lanes follow the linear thread number in a 3-D block, and the last warp may be partial.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void first_of_eight(int *out) {
  int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  out[t] = __shfl(t, 0, 8) * 1000 + __shfl_up(t, 1, 8);
}
int main() {
  int *out = poisoned<int>(105);
  first_of_eight<<<1, dim3(5, 7, 3)>>>(out);
  want_each(out, 105, [](int t) { return t / 8 * 8 * 1000 + (t % 8 ? t - 1 : t); });
}
