#include <hip/hip_runtime.h>

extern "C" __global__ void scale(int *out, int factor) { out[threadIdx.x] = threadIdx.x * factor; }
