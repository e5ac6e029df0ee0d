// A value that is loaded before a barrier stays as it was, though its memory changes afterwards.
// FORMS: native portable
#include "../cases/check.h"

__global__ void take(int *out, int *cells) {
  int old = cells[threadIdx.x];
  __syncthreads();
  cells[threadIdx.x] = 1;
  out[threadIdx.x] = old;
}

int main() {
  int *out = poisoned<int>(64), *cells = poisoned<int>(64);
  HIP(hipMemset(cells, 0, 64 * sizeof(int)));
  take<<<1, 64>>>(out, cells);
  want_each(out, 64, [](int) { return 0; });
  want_each(cells, 64, [](int) { return 1; });
}
