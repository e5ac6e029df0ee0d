// What OpenCL allows a GPU's driver to do, and a CPU's never does. The layer for Mali does each when it is asked to.
// DEVICE: mali-g52
#include "parts/shell.h"

__global__ void depths(int *out) { out[threadIdx.z] = threadIdx.z; }

// Only the kernel's own event says that it was ended.
void faulting() {
  int *out = poisoned<int>(1), result;
  hipStream_t stream = newStream(), other = newStream();
  hipEvent_t after = newEvent();
  depths<<<1, 1, 0, stream>>>(out);
  HIP(hipEventRecord(after, stream));
  HIP(hipStreamWaitEvent(other, after));
  FAILS(hipStreamSynchronize(other), hipErrorLaunchFailure);
  FAILS(hipEventQuery(after), hipErrorLaunchFailure);
  FAILS(hipEventSynchronize(after), hipErrorLaunchFailure);
  FAILS(hipMemcpy(&result, out, sizeof result, hipMemcpyDeviceToHost), hipErrorLaunchFailure);
}

// A work-group may be less deep than it is large.
void shallow() {
  int *out = poisoned<int>(128);
  depths<<<1, dim3(1, 1, 128)>>>(out);
  want_each(out, 128, [](int i) { return i; });
}

// A launch is told of every allocation, so one that another stream frees must outlast it.
void freeing() {
  int *out = poisoned<int>(1), *unrelated;
  hipStream_t stream = newStream(), other = newStream();
  HIP(hipMallocAsync(&unrelated, 32 << 20, other));
  Gate gate(stream);
  depths<<<1, 1, 0, stream>>>(out);
  HIP(hipFreeAsync(unrelated, other));
  HIP(hipStreamSynchronize(other));
  gate.open();
  HIP(hipStreamSynchronize(stream));
  WANT(fetch(out, 1)[0] == 0);
}

int main() {
  std::string variant = getenv("ROSEHIP_TEST_DRIVER") ?: "";
  int count;
  if (variant == "faulting")
    faulting();
  else if (variant == "shallow")
    shallow();
  else if (variant == "2.0")
    WANT(hipGetDeviceCount(&count) == hipErrorNoDevice);
  else {
    freeing();
    startShell();
    WANT(passes("ROSEHIP_TEST_DRIVER=faulting ./self") && said("the driver ended a kernel early"));
    WANT(passes("ROSEHIP_TEST_DRIVER=shallow ./self"));
    WANT(passes("ROSEHIP_TEST_DRIVER=2.0 ./self") && said("older than OpenCL 2.1"));
  }
}
