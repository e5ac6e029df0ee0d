/* HIP's host API from C, for any compiler. */
#include <hip/hip_runtime_api.h>
#include <stdio.h>

int main(void) {
  void *device;
  int value = 0;
  if (hipMalloc(&device, sizeof value) != hipSuccess || hipMemset(device, 1, sizeof value) != hipSuccess ||
      hipMemcpy(&value, device, sizeof value, hipMemcpyDeviceToHost) != hipSuccess)
    return 1;
  printf("filled %x\n", value);
  return 0;
}
