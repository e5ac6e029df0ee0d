// With -fgpu-rdc, device code reaches functions and variables in other files, however those are linked.
// BUILD: objects -fgpu-rdc rdc_kernel.o {dir}/parts/rdc_data.hip
// BEFORE: {hipcc} -fgpu-rdc -O0 -c {dir}/parts/rdc_kernel.hip
// BUILD: archive -fgpu-rdc -L. -lparts
// BEFORE: {hipcc} -fgpu-rdc -c {dir}/parts/rdc_kernel.hip {dir}/parts/rdc_data.hip
// BEFORE: ar rcs libparts.a rdc_kernel.o rdc_data.o
// BUILD: shared -DSEPARATE_IMAGE {work}/libparts.so
// BEFORE: {hipcc} -fgpu-rdc -fPIC -shared {dir}/parts/rdc_kernel.hip {dir}/parts/rdc_data.hip -o libparts.so
// BUILD: undefined
// ERROR: halve(int)
#include "../cases/check.h"

void launch_look_up(int *out);

#ifdef SEPARATE_IMAGE
__global__ void here(int *out) { *out = 1025; }
#else
__device__ int halve(int x);
__global__ void here(int *out) { *out = halve(2050 - 2) + 1; }
#endif

int main() {
  int *out = poisoned<int>(5);
  launch_look_up(out);
  here<<<1, 1>>>(out + 4);
  want_each(out, 5, [](int i) { return 1005 + 5 * i; });
}
