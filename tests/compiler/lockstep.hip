// Lanes of a warp exchange through shared memory with only a fence between the steps, as AMD's GPUs allow.
#include "../cases/check.h"

__global__ void scan(int *out) {
  __shared__ int sums[128];
  int t = threadIdx.x;
  sums[t] = t;
  for (int distance = 1; distance < 32; distance *= 2) {
    __threadfence_block();
    int earlier = t % 32 >= distance ? sums[t - distance] : 0;
    __threadfence_block();
    sums[t] += earlier;
  }
  out[t] = sums[t];
}

int main() {
  int *out = poisoned<int>(128);
  for (int threads : {128, 48}) {
    scan<<<1, threads>>>(out);
    want_each(out, threads, [](int t) { return (t / 32 * 32 + t) * (t % 32 + 1) / 2; });
  }
}
