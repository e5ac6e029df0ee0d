// __syncthreads orders global memory too, and its voting forms count the whole block.
// BUILD: optimised
// FORMS: native portable
// BUILD: debug -O0 -g
#include "check.h"
__global__ void rotate(int *scratch, int *out) {
  scratch[threadIdx.x] = threadIdx.x * 3;
  __syncthreads();
  int other = scratch[(threadIdx.x + 77) % blockDim.x];
  int odd = __syncthreads_count(threadIdx.x & 1);
  int all = __syncthreads_and(threadIdx.x < 199), any = __syncthreads_or(threadIdx.x == 199);
  out[threadIdx.x] = other + odd * 1000 + !!all * 7 + !!any;
}
int main() {
  int *scratch = poisoned<int>(200), *out = poisoned<int>(200);
  rotate<<<1, 200>>>(scratch, out);
  want_each(out, 200, [](int t) { return (t + 77) % 200 * 3 + 100 * 1000 + 1; });
}
