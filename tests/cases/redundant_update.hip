// Every lane of a row makes the same plain update, and a warp makes it once. Kokkos does so outside a vector loop.
#include "check.h"
__global__ void add(int *cells, int count) {
  for (int i = threadIdx.y; i < count; i += blockDim.y)
    for (int j = 0; j < cells[count * count]; j++)
      cells[j * count + i] += i + j;
}
int main() {
  const int count = 9;
  int *cells = poisoned<int>(count * count + 1);
  HIP(hipMemcpy(cells + count * count, &count, sizeof count, hipMemcpyHostToDevice));
  for (unsigned width : {32, 8, 2}) {
    HIP(hipMemset(cells, 0, count * count * sizeof(int)));
    add<<<1, dim3(width, 4)>>>(cells, count);
    want_each(cells, count * count, [](int at) { return at / count + at % count; });
  }
}
