// Waiting for an event reports a fault of the work before it, whatever was enqueued after it.
#include <cassert>
#include "check.h"
__global__ void fails(int *p) { assert(*p == 42); }
__global__ void slow(volatile int *p) {
  for (int i = 0; i < 200000000; i++)
    *p = i;
  printf("done\n");
}
int main() {
  int *p = poisoned<int>(1);
  hipStream_t s;
  hipEvent_t e;
  HIP(hipStreamCreate(&s));
  HIP(hipEventCreate(&e));
  slow<<<1, 1, 0, s>>>(p);
  HIP(hipStreamSynchronize(s));
  fails<<<1, 1, 0, s>>>(p);
  HIP(hipEventRecord(e, s));
  slow<<<1, 1, 0, s>>>(p);
  WANT(hipEventSynchronize(e) == hipErrorAssert);
}
