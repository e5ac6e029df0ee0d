// A loop's counter has the right value after the loop.
// FORMS: native portable
#include "../cases/check.h"

// The division keeps compilers from working out the count.
__global__ void before_last_step(int *out, unsigned divisor) {
  unsigned long long at = 0, count = 1000 % (divisor & 15) + 1, last;
  do
    last = at;
  while (++at < count);
  out[threadIdx.x] = last;
}

__host__ __device__ int rounds(int thread, bool flip) {
  int round = 0;
  for (unsigned char mask = 0; round < int((unsigned char)(mask ^ thread / 32) % 3u) + 1; round++)
    if (flip)
      mask = 1;
  return round;
}

__global__ void across_barrier(int *out, const int *flip) {
  int own = rounds(threadIdx.x, *flip & 5);
  __syncthreads();
  out[threadIdx.x] = own + 14;
}

int main() {
  int *out = poisoned<int>(64);
  before_last_step<<<1, 64>>>(out, 13);
  want_each(out, 64, [](int) { return 1000 % 13; });
  int *flip = poisoned<int>(1);
  HIP(hipMemset(flip, 0, sizeof(int)));
  across_barrier<<<1, 64>>>(out, flip);
  want_each(out, 64, [](int thread) { return rounds(thread, false) + 14; });
}
