// Makes, uses and destroys one of everything that a driver provides, as many times as its argument says.
#include "../../runtime/parts/expect.h"

void oneRound(int number) {
  hipStream_t first = newStream(), second = newStream();
  hipEvent_t event = newEvent();
  hipModule_t module;
  hipFunction_t scale;
  // Each is too large for the runtime to keep for reuse.
  const size_t size = 9 << 20;
  int *device, *pinned, *managed;
  HIP(hipMalloc(&device, size));
  HIP(hipHostMalloc(&pinned, size));
  HIP(hipMallocManaged(&managed, size));
  HIP(hipModuleLoad(&module, "module.co"));
  HIP(hipModuleGetFunction(&scale, module, "scale"));

  char input = number;
  void *arguments[] = {&input, &device};
  Gate gate(first);
  HIP(hipModuleLaunchKernel(scale, 1, 1, 1, 64, 1, 1, 0, first, arguments, nullptr));
  HIP(hipEventRecord(event, first));
  HIP(hipStreamWaitEvent(second, event));
  HIP(hipEventDestroy(event));
  HIP(hipMemcpyAsync(managed, device, sizeof(int), hipMemcpyDefault, second));
  append<<<1, 1, 0, second>>>(managed, 7);
  HIP(hipMemcpyAsync(pinned, managed, sizeof(int), hipMemcpyDefault, second));
  gate.open();
  HIP(hipStreamDestroy(second));
  WANT(*pinned == (number * 3 + 100) * 10 + 7);

  HIP(hipStreamDestroy(first));
  HIP(hipModuleUnload(module));
  HIP(hipFree(device));
  HIP(hipHostFree(pinned));
  HIP(hipFree(managed));
}

int main(int argc, char **argv) {
  WANT(argc == 2);
  for (int number = 0; number < atoi(argv[1]); number++)
    oneRound(number);
}
