// A failed assertion ends the launch, even while another block waits for the thread that failed.
#include <cassert>
#include "check.h"
__global__ void relay(int *done) {
  if (blockIdx.x == 0) {
    assert(done[1] == 42);
    atomicExch(done, 1);
  } else
    while (!atomicAdd(done, 0)) {
    }
}
int main() {
  int *p = poisoned<int>(2);
  HIP(hipMemset(p, 0, 8));
  relay<<<2, 1>>>(p);
  WANT(hipDeviceSynchronize() == hipErrorAssert);
}
