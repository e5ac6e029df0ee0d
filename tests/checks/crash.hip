// A kernel that crashes a CPU device is named, and the program's own handler still runs.
// DEVICE: intel-cpu
// STDERR: the kernel wild(int*) has crashed on a bad address. Set ROSEHIP_CHECK=memory
// BUILD: intel
// EXIT: 42
// BUILD: pocl
// DEVICE: pocl
// EXIT: 42
#include "../cases/check.h"
#include <csignal>
#include <unistd.h>

__global__ void fine(int *out) { out[threadIdx.x] = 1; }
__global__ void wild(int *out) { out[threadIdx.x] = 2; }

int main() {
  std::signal(SIGSEGV, [](int) { _exit(42); });
  fine<<<1, 64>>>(poisoned<int>(64));
  wild<<<1, 64>>>(nullptr);
  HIP(hipDeviceSynchronize());
}
