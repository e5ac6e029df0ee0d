// A complement keeps its value beside a minimum or a maximum, when it is the same for a whole block.
// FORMS: native portable
#include "../cases/check.h"
#include <algorithm>

template <class T> __host__ __device__ T formula(int which, const T *in) {
  switch (which) {
  case 0:
    return std::min<T>(~(in[0] + in[1]), in[2]);
  case 1:
    return ~(std::min(in[0], in[1]) + in[2]);
  default:
    return std::max<T>(in[0] - 1 - in[1], in[2]);
  }
}

template <class T, int WHICH> __global__ void apply(T *out, const T *in) {
  out[blockIdx.x] = formula(WHICH, in + blockIdx.x);
}

template <class T, int WHICH> void check() {
  T in[50], *out = poisoned<T>(48), *copy = poisoned<T>(50);
  for (int i = 0; i < 50; i++)
    in[i] = T(i * 2654435761u >> 9) - 4000000;
  HIP(hipMemcpy(copy, in, sizeof in, hipMemcpyHostToDevice));
  apply<T, WHICH><<<48, 1>>>(out, copy);
  want_each(out, 48, [&](int i) { return formula(WHICH, in + i); });
}

int main() {
  check<int, 0>(), check<int, 1>(), check<int, 2>();
  check<long, 0>(), check<unsigned, 1>(), check<unsigned long, 2>();
}
