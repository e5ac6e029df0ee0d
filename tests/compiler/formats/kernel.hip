// The source of the stored code objects. Each was made by `hipcc --genco kernel.hip -o N.co` when N was the format
// that hipcc wrote, and is never made again.
#include <hip/hip_runtime.h>

__device__ int terms[2] = {3, 40};
__device__ int *second = &terms[1];

extern "C" __global__ void reverse(int *out, char factor) {
  extern __shared__ int values[];
  values[threadIdx.x] = threadIdx.x * factor + *second + blockIdx.x;
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = values[blockDim.x - 1 - threadIdx.x];
  if (threadIdx.x + blockIdx.x == 0)
    printf("%s %d\n", "block of", blockDim.x);
}
