// Every thread takes one lock, in the form that people write for lockstep warps and in the plain one.
#include "../cases/check.h"

__global__ void count(int *lock, volatile int *total) {
  for (bool done = false; !done;)
    if (atomicCAS(lock, 0, 1) == 0) {
      *total = *total + 1;
      __threadfence();
      atomicExch(lock, 0);
      done = true;
    }
  while (atomicExch(lock, 1)) {
  }
  *total = *total + 1000;
  __threadfence();
  atomicExch(lock, 0);
}

int main() {
  int *words = poisoned<int>(2);
  HIP(hipMemset(words, 0, 2 * sizeof(int)));
  count<<<4, 96>>>(words, words + 1);
  want_each(words, 2, [](int at) { return at * 4 * 96 * 1001; });
}
