// A loop that rereads memory because of an empty asm with a memory clobber lets other warps run.
#include "check.h"
__global__ void wait(int *out) {
  __shared__ int flag;
  if (threadIdx.x == 0)
    flag = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    while (!flag)
      asm volatile("" ::: "memory");
    *out = flag;
  }
  if (threadIdx.x == 255)
    flag = 1;
}
int main() {
  int *p = poisoned<int>(1);
  wait<<<1, 256>>>(p);
  want_each(p, 1, [](int) { return 1; });
}
