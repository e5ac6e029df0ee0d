// The first HIP program: allocate, copy in, launch, copy out.
//
//   hipcc -O2 vector_add.hip -o vector_add
#include "check.h"
#include <vector>

__global__ void add(float *sum, const float *a, const float *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    sum[i] = a[i] + b[i];
}

int main() {
  const int n = 1'000'000, block = 256;
  const size_t bytes = n * sizeof(float);
  std::vector<float> a(n), b(n), sum(n);
  for (int i = 0; i < n; i++)
    a[i] = i, b[i] = 2 * i;

  float *device_a, *device_b, *device_sum;
  CHECK(hipMalloc(&device_a, bytes));
  CHECK(hipMalloc(&device_b, bytes));
  CHECK(hipMalloc(&device_sum, bytes));
  CHECK(hipMemcpy(device_a, a.data(), bytes, hipMemcpyHostToDevice));
  CHECK(hipMemcpy(device_b, b.data(), bytes, hipMemcpyHostToDevice));

  add<<<(n + block - 1) / block, block>>>(device_sum, device_a, device_b, n);
  CHECK(hipGetLastError());

  CHECK(hipMemcpy(sum.data(), device_sum, bytes, hipMemcpyDeviceToHost));
  for (float *memory : {device_a, device_b, device_sum})
    CHECK(hipFree(memory));

  int wrong = 0;
  for (int i = 0; i < n; i++)
    wrong += sum[i] != 3.0f * i;
  std::printf("added %d pairs, %d wrong\n", n, wrong);
  return wrong != 0;
}
