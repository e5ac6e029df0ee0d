// 128-bit arithmetic, and the odd widths that the optimiser makes of a closed-form sum.
// BUILD: optimised
// FORMS: native portable
// BUILD: debug -O0 -g
#include "check.h"
__global__ void wide(unsigned long long *out, unsigned long long a, unsigned n) {
  unsigned __int128 square = (unsigned __int128)a * a + threadIdx.x;
  unsigned long long sum = 0;
  for (unsigned long long i = 0; i < n; i++)
    sum += i;
  out[0] = square >> 64;
  out[1] = square / 1000003;
  out[2] = sum;
}
int main() {
  const unsigned long long a = 0xfedcba9876543210;
  unsigned __int128 square = (unsigned __int128)a * a;
  auto *out = poisoned<unsigned long long>(3);
  wide<<<1, 1>>>(out, a, 100000);
  auto got = fetch(out, 3);
  WANT(got[0] == (unsigned long long)(square >> 64));
  WANT(got[1] == (unsigned long long)(square / 1000003));
  WANT(got[2] == 4999950000);
}
