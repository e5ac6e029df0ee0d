// The smallest program that shows a kernel ran. It includes nothing of the tests', so that it can be copied anywhere.
#include <hip/hip_runtime.h>

__global__ void square(int *value) { *value *= *value; }

int main() {
  int *device = nullptr, value = 7;
  hipError_t status = hipMalloc(&device, sizeof value);
  if (status != hipSuccess) {
    printf("%s\n", hipGetErrorName(status));
    return 1;
  }
  status = hipMemcpy(device, &value, sizeof value, hipMemcpyHostToDevice);
  square<<<1, 1>>>(device);
  if (status == hipSuccess)
    status = hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost);
  printf("square %d\n", value);
  return status != hipSuccess;
}
