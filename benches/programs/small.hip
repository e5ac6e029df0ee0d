// A small HIP program, for build time and start-up. It prints its peak memory.
#include "measure.h"
#include <hip/hip_runtime.h>

__global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main() {
  int *device, host[64];
  HIP(hipMalloc(&device, sizeof host));
  square<<<1, 64>>>(device);
  HIP(hipMemcpy(host, device, sizeof host, hipMemcpyDeviceToHost));
  REQUIRE(host[63] == 63 * 63);
  std::printf("%.0f\n", memory_bytes("VmHWM"));
}
