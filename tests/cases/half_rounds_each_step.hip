// Half arithmetic rounds after every operation, also on a device that has no half type.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
#include <hip/hip_fp16.h>
__global__ void add_small(float *out, float big, float small) {
  __half sum = __float2half(big), step = __float2half(small);
  for (int i = 0; i < 4; i++)
    sum = __hadd(sum, step);
  out[threadIdx.x] = __half2float(__shfl_xor(sum, 1));
}
int main() {
  float *out = poisoned<float>(64);
  add_small<<<1, 64>>>(out, 2048.f, 0.75f);
  want_each(out, 64, [](int) { return 2048.f; });
}
