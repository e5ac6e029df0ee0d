#include <hip/hip_bf16.h>
#include <hip/hip_runtime.h>

__device__ int table[4] = {10, 20, 30, 40};
static __device__ int own = 1;

__device__ int halve(int x) { return int(__bfloat162float(__float2bfloat16(x / 2.0f))) * own; }
