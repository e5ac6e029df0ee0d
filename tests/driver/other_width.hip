// A library with other warps than the program's would silently run its empty kernel for the program's GPU.
// DEVICE: intel-cpu
// BEFORE: {hipcc} -mwavefrontsize64 -DLIBRARY -shared -fPIC {dir}/other_width.hip -o libwide.so
// FLAGS: -L. -lwide -Wl,-rpath,{work}
// STDERR: it is empty when built for warps of 64, and the program's have 32 lanes
#include "../cases/check.h"

hipError_t fill(int *out, bool is_gfx906);

#ifdef LIBRARY
template <bool IS_GFX906> __global__ void tuned(int *out) {
#ifdef __gfx906__
  if (IS_GFX906)
    *out = warpSize;
#endif
}

hipError_t fill(int *out, bool is_gfx906) {
  (is_gfx906 ? tuned<true> : tuned<false>)<<<1, 1>>>(out);
  return hipGetLastError();
}
#else
__global__ void own() {}

int main() {
  int *out = poisoned<int>(1);
  own<<<1, 1>>>();
  HIP(fill(out, true));
  WANT(fetch(out, 1)[0] == 64);
  WANT(fill(out, false) == hipErrorNoBinaryForGpu);
}
#endif
