// Two neighbouring warps that signal each other through shared atomics both get on.
#include "check.h"
__global__ void handshake(int *out) {
  __shared__ int a, b;
  if (threadIdx.x == 0)
    a = b = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicExch(&a, 1);
    while (!atomicAdd(&b, 0)) {
    }
    *out = 1;
  }
  if (threadIdx.x == 32) {
    atomicExch(&b, 1);
    while (!atomicAdd(&a, 0)) {
    }
  }
}
int main() {
  int *p = poisoned<int>(1);
  handshake<<<1, 64>>>(p);
  want_each(p, 1, [](int) { return 1; });
}
