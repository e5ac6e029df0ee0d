// Each warp goes round a loop of shuffles a different number of times.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void rounds(int *out) {
  int total = 0;
  for (unsigned r = 0; r <= threadIdx.x / 32; r++)
    total += __shfl(int(threadIdx.x), r, 32);
  out[threadIdx.x] = total;
}
int main() {
  int *out = poisoned<int>(256);
  rounds<<<1, 256>>>(out);
  want_each(out, 256, [](int t) {
    int w = t / 32;
    return (w + 1) * w * 32 + w * (w + 1) / 2;
  });
}
