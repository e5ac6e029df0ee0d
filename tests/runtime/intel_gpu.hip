// What Intel's GPU driver needs of the runtime. The test driver acts as it does.
// DEVICE: level0-gpu
#include "parts/shell.h"
#include <chrono>

__global__ void idle() {}
__global__ void await(volatile int *flag) {
  while (!*flag) {
  }
}
__global__ void follow(int **value) { ++**value; }

// The driver reports Xe cores of 16 execution units, each with 8 threads.
void occupancy() {
  hipDeviceProp_t device;
  HIP(hipGetDeviceProperties(&device, 0));
  WANT(device.multiProcessorCount <= int(std::thread::hardware_concurrency()) && !device.integrated);
  WANT(device.maxThreadsPerMultiProcessor == 128 * 32);
  int plain, waiting;
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&plain, idle, 256, 0));
  HIP(hipOccupancyMaxActiveBlocksPerMultiprocessor(&waiting, await, 256, 0));
  WANT(plain == 16 && waiting == 8);
}

// Two of these launches could reach managed memory.
void telling() {
  int *managed, *value = zeroed(), **pointer = poisoned<int *>(1);
  HIP(hipMallocManaged(&managed, sizeof(int)));
  HIP(hipMemcpy(pointer, &managed, sizeof managed, hipMemcpyHostToDevice));
  for (int *target : {value, managed, value})
    append<<<1, 1>>>(target, 1);
  follow<<<1, 1>>>(pointer);
  HIP(hipDeviceSynchronize());
  WANT(*managed == 2);
}

// A program that only ever asks must learn of a hang too, and no question may take long.
void hanging() {
  hipEvent_t event = newEvent();
  idle<<<1, 1>>>();
  HIP(hipEventRecord(event));
  hipError_t result;
  while ((result = hipEventQuery(event)) == hipErrorNotReady)
    usleep(10000);
  WANT(result == hipErrorLaunchFailure);
  _Exit(0);
}

int main() {
  std::string variant = getenv("ROSEHIP_TEST_DRIVER") ?: "";
  if (variant == "telling")
    return telling(), 0;
  if (variant == "hanging")
    hanging();
  occupancy();
  startShell();
  WANT(passes("ROSEHIP_TEST_DRIVER=telling ./self 2>&1 | grep -c 'moves to the device'") && output == "2\n");
  WANT(passes("ROSEHIP_TEST_DRIVER=hanging ./self") && said("the driver has reset the device"));
}
