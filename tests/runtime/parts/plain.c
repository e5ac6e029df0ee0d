/* The host API from C, built by the system's compiler. The layouts are those of AMD's HIP 6.4. */
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <stdio.h>

#define SIZE(type, bytes) typedef char type##_has_its_size[sizeof(type) == (bytes) ? 1 : -1]

SIZE(bool, 1);
SIZE(hipDeviceProp_t, 1472);
SIZE(hipPointerAttribute_t, 32);
SIZE(hipMemcpy3DParms, 160);
SIZE(HIP_MEMCPY3D, 184);
SIZE(hipGraphNodeParams, 256);
SIZE(hipMemPoolProps, 88);
SIZE(hipResourceDesc, 64);
SIZE(textureReference, 88);

int main(void) {
  int in[10], out[10], sum = 0;
  void *device = NULL;
  hipError_t error = hipMalloc(&device, sizeof in);
  for (int i = 0; i < 10; i++)
    in[i] = i;
  if (error || (error = hipMemcpy(device, in, sizeof in, hipMemcpyHostToDevice)) ||
      (error = hipMemcpy(out, device, sizeof out, hipMemcpyDeviceToHost))) {
    puts(hipGetErrorName(error));
    return 1;
  }
  for (int i = 0; i < 10; i++)
    sum += out[i];
  printf("sum %d\n", sum);
  return hipFree(device);
}
