// A kernel in a CUDA source. Its name is that of the one in fill.cpp, and the two must stay apart.
#include <hip/hip_runtime.h>

static __global__ void kernel(int *out) { out[threadIdx.x] = 3; }
void fill_from_cu(int *out) { kernel<<<1, 1>>>(out); }
