// A warp that waits on a semaphore made of atomicCAS lets the warp that posts it run.
#include "check.h"
__global__ void pair(int *sem, int *out) {
  if (threadIdx.x == 0) {
    int expected = 1;
    bool taken;
    do {
      int seen = atomicCAS(sem, expected, expected - 1);
      taken = seen == expected;
      expected = max(seen, 1);
    } while (!taken);
    *out = 7;
  }
  if (threadIdx.x == 64)
    atomicAdd(sem, 1);
}
int main() {
  int *sem = poisoned<int>(1), *out = poisoned<int>(1);
  HIP(hipMemset(sem, 0, 4));
  pair<<<1, 96>>>(sem, out);
  want_each(out, 1, [](int) { return 7; });
}
