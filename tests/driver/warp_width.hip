// The flag reaches the headers, the device linker and the device's properties alike, and the last one given wins.
// BUILD: wide -mwavefrontsize64 -DLANES=64
// BUILD: narrow -mwavefrontsize64 -mno-wavefrontsize64 --offload-arch=gfx90a -DLANES=32
#include "../cases/check.h"

static_assert(__AMDGCN_WAVEFRONT_SIZE == LANES, "in both passes");

__global__ void last_lane(int *out) {
  out[threadIdx.x] = __shfl(int(threadIdx.x), warpSize - 1) * 100 + __popcll(__ballot(1));
}

int main() {
  int *out = poisoned<int>(128), lanes = 0;
  HIP(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  WANT(lanes == LANES);
  last_lane<<<1, 128>>>(out);
  want_each(out, 128, [](int t) { return (t | (LANES - 1)) * 100 + LANES; });
}
