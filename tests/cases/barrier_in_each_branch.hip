// Whole warps that reach barriers in different branches meet there, as on AMD's GPUs.
#include "check.h"
__global__ void swap(int *out) {
  __shared__ int a[32], b[32];
  int t = threadIdx.x;
  if (t < 32) {
    a[t] = 1;
    __syncthreads();
    out[t] = b[t];
  } else {
    b[t - 32] = 2;
    __syncthreads();
    out[t] = a[t - 32];
  }
}
int main() {
  int *p = poisoned<int>(64);
  swap<<<1, 64>>>(p);
  want_each(p, 64, [](int i) { return i < 32 ? 2 : 1; });
}
