// Without -fgpu-rdc, a function pointer from another file calls this file's copy of an inline function. One to any
// other function fails the launch, even where this file has a function of the same name.
// FLAGS: {dir}/parts/shapes.hip
// DEVICE: intel-cpu
#include "../cases/check.h"
#include "parts/shapes.h"

static __device__ int own() { return 2; }
static __global__ void fill(Made *made) { *made = {{new Triangle, new Square}, own}; }

__global__ void count_corners(const Made *made, int *out) {
  out[threadIdx.x] = made[threadIdx.x / 2].shapes[threadIdx.x % 2]->corners();
}
__global__ void call_own(const Made *made, int *out) { *out = made->own(); }

int main() {
  Made *made = poisoned<Made>(2);
  int *out = poisoned<int>(4);
  fill<<<1, 1>>>(made);
  make(made + 1);
  count_corners<<<1, 4>>>(made, out);
  WANT((fetch(out, 4) == std::vector<int>{3, 4, 4, 3}));
  call_own<<<1, 1>>>(made, out);
  WANT(fetch(out, 1)[0] == 2);
  call_own<<<1, 1>>>(made + 1, out);
  WANT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}
