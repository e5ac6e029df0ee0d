#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>

extern __device__ int table[];
static __device__ int own = 1000;
__device__ int halve(int x);

__global__ void look_up(int *out) {
  out[threadIdx.x] = halve(int(__bfloat162float(__float2bfloat16(float(table[threadIdx.x]))))) + own;
}

void launch_look_up(int *out) { look_up<<<1, 4>>>(out); }
