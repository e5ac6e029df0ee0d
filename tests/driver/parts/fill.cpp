// A kernel in a C++ source, which hipcc takes as HIP.
#include <hip/hip_runtime.h>

static __global__ void kernel(int *out) { out[threadIdx.x] = 2; }
void fill_from_cpp(int *out) { kernel<<<1, 1>>>(out); }
