// Lanes keep their numbers beside a loop that ends at once or never, which a driver may fail to vectorise.
#include "check.h"
__global__ void count(int *out, int rounds) {
  do
    atomicAdd(&out[32], 1);
  while (rounds > 1);
  atomicAdd(&out[__lane_id()], 1);
}
int main() {
  int *out = poisoned<int>(33);
  HIP(hipMemset(out, 0, 33 * sizeof(int)));
  count<<<2, 64>>>(out, 1);
  want_each(out, 33, [](int at) { return at < 32 ? 4 : 128; });
}
