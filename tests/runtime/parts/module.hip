// A module that modules.hip loads.
#include <hip/hip_runtime.h>

__device__ int factor = 3;
__managed__ int offset = 100;

extern "C" __global__ void __launch_bounds__(64) scale(char input, int *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = input * factor + offset;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
