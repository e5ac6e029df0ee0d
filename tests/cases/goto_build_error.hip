// A state machine of four labels builds, and gives what the host's run of the same function gives.
#include "check.h"
#define STEP(k)                                                                                                        \
  x = x * k + (x >> 7);                                                                                                \
  if (++n > 20 + k % 4)                                                                                                \
  return x + n
__host__ __device__ unsigned walk(unsigned x) {
  unsigned n = 0;
  if (x & 2)
    goto b;
  if (x & 4)
    goto c;
  if (x & 8)
    goto d;
a:
  STEP(13);
  if (x & 64)
    goto a;
  goto d;
b:
  STEP(97);
  if (x & 128)
    goto c;
  goto a;
c:
  STEP(79);
  if (x & 256)
    goto c;
  goto b;
d:
  STEP(7);
  if (x & 512)
    goto b;
  goto c;
}
__global__ void each(unsigned *out) { out[threadIdx.x] = walk(threadIdx.x * 2654435761u); }
int main() {
  auto out = poisoned<unsigned>(64);
  each<<<1, 64>>>(out);
  want_each(out, 64, [](int i) { return walk(i * 2654435761u); });
}
