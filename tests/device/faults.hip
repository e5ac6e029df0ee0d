// assert, abort and a trap reach the host as errors, also when they are a kernel's only effect.
// FORMS: native portable
// STDERR: limit < 40
#include "../cases/check.h"
#include <cassert>

__global__ void fail(int how, unsigned limit) {
  if (threadIdx.x < limit)
    return;
  if (how == 0)
    assert(limit < 40);
  else if (how == 1)
    abort();
  else
    __builtin_trap();
}

int main() {
  for (int how = 0; how < 3; how++) {
    fail<<<2, 64>>>(how, 64);
    HIP(hipDeviceSynchronize());
    fail<<<2, 64>>>(how, 63);
    hipError_t status = hipDeviceSynchronize();
    WANT(status != hipSuccess && (status == hipErrorAssert) == (how == 0));
  }
}
