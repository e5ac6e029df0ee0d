// Idle threads may pass uninitialised values to a function. That must not make the compiler think that none is idle.
#include "../cases/check.h"

__device__ int from_below(int value) { return __builtin_amdgcn_ds_bpermute(4 * (threadIdx.x % 32 - 1), value); }

__global__ void shift(int *data, unsigned valid) {
  int value;
  if (threadIdx.x < valid)
    value = data[threadIdx.x];
  int below = from_below(value);
  if (threadIdx.x > 0 && threadIdx.x < valid)
    data[threadIdx.x] = below;
}

int main() {
  std::vector<int> numbers(32);
  for (int i = 0; i < 32; i++)
    numbers[i] = i;
  int *data = poisoned<int>(32);
  HIP(hipMemcpy(data, numbers.data(), 32 * sizeof(int), hipMemcpyHostToDevice));
  shift<<<1, 32>>>(data, 10);
  want_each(data, 32, [](int t) { return t > 0 && t < 10 ? t - 1 : t; });
}
