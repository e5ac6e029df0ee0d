// Division and square roots of floats are correctly rounded, also on a device whose own are not.
#include "../cases/denormals.h"
#include <cmath>
#include <cstring>
#include <random>

__global__ void both(const float *a, const float *b, float *quotients, float *roots) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  quotients[i] = a[i] / b[i];
  roots[i] = sqrtf(a[i]);
}

bool same(float got, float wanted) { return std::isnan(wanted) ? std::isnan(got) : !std::memcmp(&got, &wanted, 4); }

int main() {
  const int count = 1 << 20;
  const unsigned edges[] = {0, 1, 2, 3, 0x7fffff, 0x800000, 0x3f800000, 0x3fffffff, 0x40000000, 0x7f7fffff, 0x7f800000};
  float *memory;
  HIP(hipMallocManaged(&memory, 4 * count * sizeof(float)));
  float *a = memory, *b = a + count, *quotients = b + count, *roots = quotients + count;
  std::mt19937 random;
  for (int i = 0; i < 2 * count; i++) {
    // Few digits give exact results and ties.
    unsigned bits = random(), choices[] = {bits, bits & 0xfff00000, bits >> 9, edges[bits % std::size(edges)]};
    std::memcpy(&memory[i], &choices[random() % 4], 4);
  }
  both<<<count / 256, 256>>>(a, b, quotients, roots);
  HIP(hipDeviceSynchronize());
  for (int i = 0; i < count; i++)
    if (!is_flushed<float>(a[i]) && !is_flushed<float>(b[i]) && !is_flushed<float>((long double)a[i] / b[i]))
      WANT(same(quotients[i], a[i] / b[i]) && same(roots[i], std::sqrt(a[i])));
}
