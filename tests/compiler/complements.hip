// A complement keeps its value beside a minimum or a maximum, when it is the same for a whole block.
// FORMS: native portable
// BUILD: run
// Rosehip refuses what Intel's CPU driver gets wrong for AVX-512, so building shows that on any processor.
// BUILD: avx512 -DONLY_BUILD
// DEVICE: intel-cpu
// ENV: CL_CONFIG_CPU_TARGET_ARCH=skx
#include "../cases/check.h"
#include <algorithm>

template <class T> __host__ __device__ T formula(int which, const T *in) {
  switch (which) {
  case 0:
    return std::min<T>(~(in[0] + in[1]), in[2]);
  case 1:
    return ~(std::min(in[0], in[1]) + in[2]);
  case 3:
    // The driver makes a complement of this itself.
    return std::min<T>(-2 - (in[0] + in[1] - 1), in[2]);
  default:
    return std::max<T>(in[0] - 1 - in[1], in[2]);
  }
}

template <class T, int WHICH> __global__ void apply(T *out, const T *in) {
  out[blockIdx.x] = formula(WHICH, in + blockIdx.x);
}

template <class T, int WHICH> void check() {
#ifdef ONLY_BUILD
  hipGraph_t graph;
  hipGraphNode_t node;
  T *none = nullptr;
  void *arguments[] = {&none, &none};
  hipKernelNodeParams launch = {};
  launch.func = (void *)apply<T, WHICH>, launch.gridDim = 48, launch.blockDim = 1, launch.kernelParams = arguments;
  HIP(hipGraphCreate(&graph, 0));
  HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  return;
#endif
  T in[50], *out = poisoned<T>(48), *copy = poisoned<T>(50);
  for (int i = 0; i < 50; i++)
    in[i] = T(i * 2654435761u >> 9) - 4000000;
  HIP(hipMemcpy(copy, in, sizeof in, hipMemcpyHostToDevice));
  apply<T, WHICH><<<48, 1>>>(out, copy);
  want_each(out, 48, [&](int i) { return formula(WHICH, in + i); });
}

int main() {
  check<int, 0>(), check<int, 1>(), check<int, 2>(), check<int, 3>();
  check<long, 0>(), check<unsigned, 1>(), check<unsigned long, 2>();
}
