// From sm_70 on, lanes in two arms of a branch meet in a _sync call. The first launch needs no such meeting.
#include "../../cases/check.h"

__global__ void arms(int *out, unsigned low_mask, unsigned high_mask, int step) {
  int lane = threadIdx.x;
  if (lane < 16)
    out[lane] = __shfl_xor_sync(low_mask, lane, step);
  else
    out[lane] = -__shfl_xor_sync(high_mask, 2 * lane, step);
}

int main() {
  int *out = poisoned<int>(32);
  arms<<<1, 32>>>(out, 0xffff, 0xffff0000, 1);
  want_each(out, 32, [](int lane) { return (lane ^ 1) * (lane < 16 ? 1 : -2); });
  arms<<<1, 32>>>(out, ~0u, ~0u, 16);
  WANT(cudaDeviceSynchronize() != cudaSuccess);
}
