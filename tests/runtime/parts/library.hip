// A library that life_cycle.hip opens and closes. It makes calls as it comes and as it goes.
#include <hip/hip_runtime.h>

__device__ int digit = 4;

static __global__ void appendNext(int *value) { *value = *value * 10 + digit++; }

static struct Guest {
  int *value = nullptr, *own = nullptr;
  Guest() {
    if (hipMalloc(&own, 4) || hipMemsetD32(own, 9, 1))
      abort();
  }
  ~Guest() {
    if (hipMemcpyAsync(value + 1, own, 4, hipMemcpyDeviceToDevice) || hipFreeAsync(own, nullptr))
      abort();
  }
} guest;

extern "C" void visit(int *value) {
  appendNext<<<1, 1>>>(guest.value = value);
  appendNext<<<1, 1>>>(value);
}
