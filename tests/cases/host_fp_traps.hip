// A host that traps floating-point exceptions does not die in a kernel in which no thread divides by zero.
#include "check.h"
#include <cfenv>
__global__ void invert(float *y) {
  float x = threadIdx.x % 3;
  y[threadIdx.x] = x > 0 ? 1 / x : 0;
}
int main() {
  feenableexcept(FE_DIVBYZERO);
  float *y = poisoned<float>(256);
  invert<<<1, 256>>>(y);
  want_each(y, 256, [](int i) { return i % 3 == 2 ? .5f : float(i % 3); });
}
