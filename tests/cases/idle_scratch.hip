// Streams that have each once run a kernel with large arrays do not all keep its scratch memory.
#include "check.h"
__global__ void large(int *out, int at) {
  volatile int own[2048];
  own[at] = threadIdx.x;
  out[threadIdx.x] = own[at];
  __syncthreads();
  out[threadIdx.x] += own[at];
}
int main() {
  int *out = poisoned<int>(256);
  size_t free[20], total;
  for (size_t &left : free) {
    hipStream_t stream;
    HIP(hipStreamCreate(&stream));
    large<<<1, 256, 0, stream>>>(out, 7);
    HIP(hipStreamSynchronize(stream));
    HIP(hipMemGetInfo(&left, &total));
  }
  want_each(out, 256, [](int i) { return 2 * i; });
  WANT(free[19] == free[0]);
}
