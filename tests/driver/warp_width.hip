// The width reaches the headers, the device linker, the device's properties and hipRTC alike.
// BUILD: wide -mwavefrontsize64 -DLANES=64
// BUILD: by-targets --offload-arch=gfx90a:xnack+ --offload-arch=gfx803 -DLANES=64
// BUILD: narrow -mwavefrontsize64 -mno-wavefrontsize64 --offload-arch=gfx90a -DLANES=32
#include "../cases/check.h"
#include <hip/hiprtc.h>
#include <string>

static_assert(__AMDGCN_WAVEFRONT_SIZE == LANES, "in both passes");
#if defined(__HIP_DEVICE_COMPILE__) && (defined(__GFX9__) != (LANES == 64) || defined(__GFX10__) != (LANES == 32))
#error "the family has other warps"
#endif

__global__ void last_lane(int *out) {
  out[threadIdx.x] = __shfl(int(threadIdx.x), warpSize - 1) * 100 + __popcll(__ballot(1));
}

int main() {
  int *out = poisoned<int>(128), lanes = 0;
  HIP(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  WANT(lanes == LANES);
  hipDeviceProp_t device;
  HIP(hipGetDeviceProperties(&device, 0));
  WANT(std::string(device.gcnArchName) == (LANES == 64 ? "gfx906" : "gfx1030") &&
       device.major == (LANES == 64 ? 9 : 10));

  hiprtcProgram program;
  std::string text = "static_assert(warpSize == " + std::to_string(LANES) + ");";
  WANT(hiprtcCreateProgram(&program, text.c_str(), "width.hip", 0, nullptr, nullptr) == HIPRTC_SUCCESS);
  WANT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_SUCCESS);

  last_lane<<<1, 128>>>(out);
  want_each(out, 128, [](int t) { return (t | (LANES - 1)) * 100 + LANES; });
}
