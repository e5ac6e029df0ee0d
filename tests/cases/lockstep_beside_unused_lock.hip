// The lanes of a row fill cells of shared memory and the first adds them up, with nothing between, as a wavefront
// allows. A spin lock elsewhere in the kernel, which this launch never takes, changes nothing. Kokkos's team kernels
// have this shape.
#include "check.h"

constexpr int cells = 13, height = 33, blocks = 5;

__global__ void rows(int *out, int n, int *lock) {
  extern __shared__ int all[];
  if (lock && threadIdx.x + threadIdx.y == 0)
    while (atomicCAS(lock, 0, 1)) {
    }
  __syncthreads();
  int *mine = all + threadIdx.y * n;
  for (int i = threadIdx.x; i < n; i += blockDim.x)
    mine[i] = i + threadIdx.y + blockIdx.x;
  if (threadIdx.x == 0) {
    int sum = 0;
    for (int i = 0; i < n; i++)
      sum += mine[i];
    out[blockIdx.x * blockDim.y + threadIdx.y] = sum;
  }
}

int main() {
  int *out = poisoned<int>(blocks * height);
  rows<<<blocks, dim3(8, height), height * cells * sizeof(int)>>>(out, cells, nullptr);
  want_each(out, blocks * height, [](int i) { return cells * (cells - 1) / 2 + cells * (i % height + i / height); });
}
