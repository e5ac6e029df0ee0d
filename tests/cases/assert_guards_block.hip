// An assert by thread 0, before a barrier, stops the block from using the bad pointer, and is reported.
#include "check.h"
__global__ void fill(int *out) {
  if (threadIdx.x == 0)
    assert(out != nullptr);
  __syncthreads();
  out[threadIdx.x] = 1;
}
int main() {
  fill<<<1, 64>>>(nullptr);
  WANT(hipDeviceSynchronize() == hipErrorAssert);
}
