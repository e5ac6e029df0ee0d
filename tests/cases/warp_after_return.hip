// Whole warps return early; the others go on to shuffle.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void swap_pairs(int *out, unsigned live) {
  out[threadIdx.x] = -1;
  if (threadIdx.x >= live)
    return;
  out[threadIdx.x] = __shfl_xor(int(threadIdx.x), 1);
}
int main() {
  int *out = poisoned<int>(256);
  swap_pairs<<<1, 256>>>(out, 64);
  want_each(out, 256, [](int t) { return t < 64 ? t ^ 1 : -1; });
}
