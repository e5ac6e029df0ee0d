// An array that is written as one type and read as a wider one, as ggml's attention does with pairs of halves.
#include "check.h"
__global__ void pack(const int *in, int *out) {
  int t = threadIdx.x;
#pragma unroll
  for (int part = 0; part < 2; part++) {
    __align__(16) short pairs[4][2];
#pragma unroll
    for (int half = 0; half < 2; half++)
#pragma nounroll
      for (int row = 0; row < 4; row++)
        pairs[row][half] = in[0] + t + 100 * row + 1000 * half + part;
#pragma unroll
    for (int row = 0; row < 4; row++)
      out[(part * 4 + row) * 32 + t] = *reinterpret_cast<const int *>(pairs[row]);
  }
}
int main() {
  int *in = poisoned<int>(1), *out = poisoned<int>(256);
  HIP(hipMemset(in, 0, sizeof(int)));
  pack<<<1, 32>>>(in, out);
  want_each(out, 256, [](int at) { return (at % 32 + 100 * (at / 32 % 4) + at / 128) * 0x10001 + (1000 << 16); });
}
