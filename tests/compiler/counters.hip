// A loop's counter has the right value after the loop, and a thread's index the right sign after a shift.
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

__global__ void across_barrier(unsigned char *out, const signed char *flip, int first) {
  unsigned char warp = threadIdx.x / 32 + first, mask = 0;
  int round = 0;
  for (; round < int((unsigned char)(mask ^ warp) % 3u) + 1; round++)
    if (*flip & 5)
      mask = 1;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = round + 14;
}

// Without the atomic, which is never reached, a driver may vectorise the loop.
__global__ void with_unused_branch(size_t *counts, size_t *lasts, char *flag, int options) {
  unsigned char count = 0;
  for (; count < blockIdx.x % 6 + 1; count++) {
    lasts[blockIdx.x] = count;
    if (options & 1)
      __atomic_fetch_xor(flag, 1, __ATOMIC_RELAXED);
  }
  counts[blockIdx.x] = count;
}

// Every thread goes round the outer loop at least once, and the inner loop as often as the others.
__global__ void nested(unsigned *out, const unsigned *bound) {
  unsigned left = threadIdx.x % 6 + 1;
  do {
    unsigned round = 0;
    do
      out[threadIdx.x] += left;
    while (++round <= *bound);
  } while (--left);
}

__global__ void into_sign(long long *out) { out[threadIdx.x] = int(threadIdx.x << 23); }

int main() {
  int *out = poisoned<int>(64);
  before_last_step<<<1, 64>>>(out, 13);
  want_each(out, 64, [](int) { return 1000 % 13; });

  auto *rounds = poisoned<unsigned char>(65);
  auto *flip = poisoned<signed char>(1);
  HIP(hipMemset(flip, 0, 1));
  across_barrier<<<1, 65>>>(rounds, flip, 1);
  want_each(rounds, 65, [](int thread) { return (thread / 32 + 1) % 3 + 15; });

  auto *counts = poisoned<size_t>(48), *lasts = poisoned<size_t>(48);
  with_unused_branch<<<48, 1>>>(counts, lasts, nullptr, 2);
  want_each(counts, 48, [](int block) { return size_t(block % 6 + 1); });
  want_each(lasts, 48, [](int block) { return size_t(block % 6); });

  auto *sums = poisoned<unsigned>(65);
  HIP(hipMemset(sums, 0, 65 * sizeof(unsigned)));
  nested<<<1, 64>>>(sums, sums + 64);
  want_each(sums, 64, [](int thread) { return (thread % 6 + 1u) * (thread % 6 + 2) / 2; });

  auto *wide = poisoned<long long>(512);
  into_sign<<<1, 512>>>(wide);
  want_each(wide, 512, [](int thread) { return (long long)int(unsigned(thread) << 23); });
}
