// A state machine of three labels, entered at any of them, gives what the host's run of the same function gives.
#include "check.h"
__host__ __device__ unsigned walk(unsigned x) {
  unsigned n = 0;
  if (x & 1)
    goto b;
  if (x & 2)
    goto c;
a:
  x = x * 3 + 1;
  if (++n > 20)
    return x + n;
  if (x & 16)
    goto c;
b:
  x ^= x >> 3;
  if (++n > 25)
    return x + n;
  if (x & 4)
    goto a;
c:
  x += 1;
  if (++n > 30)
    return x + n;
  if (x & 8)
    goto b;
  goto a;
}
__global__ void each(unsigned *out) { out[threadIdx.x] = walk(threadIdx.x * 2654435761u); }
int main() {
  const int n = 64;
  auto out = poisoned<unsigned>(n);
  each<<<1, n>>>(out);
  want_each(out, n, [](int i) { return walk(i * 2654435761u); });
}
