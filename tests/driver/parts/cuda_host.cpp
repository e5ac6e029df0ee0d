#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#if !defined(__DRIVER_TYPES_H__) || !defined(__CUDA_RUNTIME_H__)
#error "NVIDIA's helper_cuda.h tests for these"
#endif

void check_names();

int main() {
  if (cudaSetDeviceFlags(cudaDeviceBlockingSync) != cudaSuccess || nvtxRangePushA("names") != 0)
    return 1;
  check_names();
  return nvtxRangePop();
}
