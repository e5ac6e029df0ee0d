// Recursion deeper than the stack fails the launch and says why.
// STDERR: recursion is too deep
#include "../cases/check.h"

__device__ int depth(const int *left) {
  int less = *left - 1;
  return less < 0 ? 0 : depth(&less) * 3 + less;
}
__global__ void run(int *out, int n) { *out = depth(&n); }

int main() {
  int *out = poisoned<int>(1);
  run<<<1, 1>>>(out, 3);
  want_each(out, 1, [](int) { return 5; });
  run<<<1, 1>>>(out, 1000000);
  WANT(hipDeviceSynchronize() != hipSuccess);
}
