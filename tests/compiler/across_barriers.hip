// A value that is loaded before a barrier stays as it was, though its memory changes afterwards. One that is negated
// stays each thread's own.
// FORMS: native portable
#include "../cases/check.h"

__global__ void take(int *out, int *cells) {
  int old = cells[threadIdx.x];
  __syncthreads();
  cells[threadIdx.x] = 1;
  out[threadIdx.x] = old;
}

__global__ void negate(unsigned *out) {
  unsigned bits = __float_as_uint(-float(int(threadIdx.x) - 9));
  __syncthreads();
  out[threadIdx.x] = bits ^ bits >> 16;
}

int main() {
  int *out = poisoned<int>(64), *cells = poisoned<int>(64);
  HIP(hipMemset(cells, 0, 64 * sizeof(int)));
  take<<<1, 64>>>(out, cells);
  want_each(out, 64, [](int) { return 0; });
  want_each(cells, 64, [](int) { return 1; });

  auto *negated = poisoned<unsigned>(64);
  negate<<<1, 64>>>(negated);
  want_each(negated, 64, [](int thread) {
    auto bits = __builtin_bit_cast(unsigned, -float(thread - 9));
    return bits ^ bits >> 16;
  });
}
