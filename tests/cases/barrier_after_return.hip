// Threads that have returned do not take part in a later barrier.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void reverse(int *out, unsigned live) {
  __shared__ int s[256];
  out[threadIdx.x] = -1;
  if (threadIdx.x >= live)
    return;
  s[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = s[live - 1 - threadIdx.x];
}
int main() {
  int *out = poisoned<int>(256);
  for (int live : {128, 100}) {
    reverse<<<1, 256>>>(out, live);
    want_each(out, 256, [=](int t) { return t < live ? live - 1 - t : -1; });
  }
}
