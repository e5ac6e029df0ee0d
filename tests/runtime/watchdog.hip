// A launch that only waits is named on stderr, and runs on. One that works as long in such a loop is not named.
// BUILD: opencl
// DEVICE: pocl
// BUILD: level-zero
// DEVICE: level0
#include "parts/shell.h"
#include <thread>

__global__ void waits_for_the_host(volatile int *flag) {
  while (!*flag) {
  }
}

__global__ void counts_meanwhile(volatile int *flag, int *count) {
  while (!*flag && atomicAdd(count, 1) != -1)
    *count &= 0xffffff;
}

// Runs in a process of its own, until the test has seen the other one named.
void launch(bool works) {
  volatile int *flag;
  HIP(hipHostMalloc(&flag, sizeof *flag));
  *flag = 0;
  if (works)
    counts_meanwhile<<<1, 1>>>(flag, zeroed());
  else
    waits_for_the_host<<<3, 64>>>(flag);
  while (contents("waits").find("waits_for_the_host") == std::string::npos)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::this_thread::sleep_for(std::chrono::seconds(1));
  *flag = 1;
  HIP(hipDeviceSynchronize());
}

int main(int count, char **arguments) {
  if (count > 1)
    return launch(arguments[1] == std::string("works")), 0;
  startShell();
  WANT(passes("./self works 2>works & ./self waits 2>waits && wait $!"));
  WANT(passes("cat waits") && said("waits_for_the_host(int volatile*) has done nothing but wait for 10 seconds"));
  WANT(contents("works").empty());
}
