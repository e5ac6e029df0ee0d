// A kernel is lowered anew for the strides that a launch gives as one element. No other launch may run that code.
// BUILD: optimised
#include "../cases/check.h"
#include <numeric>

constexpr int THREADS = 200, CELLS = 2048, MIDDLE = 1024;

struct View {
  const char *data;
  long bytes;
};

// The strides are in elements, in bytes, and narrow. The wide one also adds its high word.
__global__ void gather(int *out, int out_step, View left, const int *right, short right_step) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < THREADS; i += gridDim.x * blockDim.x)
    out[i * out_step] = *reinterpret_cast<const int *>(left.data + i * int(left.bytes)) * CELLS +
                        right[i * right_step] + int(left.bytes >> 32);
}

struct Strides {
  int out;
  long left;
  short right;
};

void check(int *out, Strides given) {
  std::vector<int> got = fetch(out, CELLS);
  for (int i = 0; i < THREADS; i++)
    WANT(got[i * given.out] ==
         (MIDDLE + i * int(given.left) / 4) * CELLS + MIDDLE + i * given.right + int(given.left >> 32));
  HIP(hipMemset(out, 0, CELLS * sizeof(int)));
}

int main() {
  std::vector<int> numbers(CELLS);
  std::iota(numbers.begin(), numbers.end(), 0);
  int *in = poisoned<int>(CELLS), *out = poisoned<int>(CELLS);
  HIP(hipMemcpy(in, numbers.data(), CELLS * sizeof(int), hipMemcpyHostToDevice));
  const int *middle = in + MIDDLE;
  Strides own{1, 4, 1};
  View left{reinterpret_cast<const char *>(middle), own.left};

  void *arguments[] = {&out, &own.out, &left, &middle, &own.right};
  hipKernelNodeParams launch{};
  launch.func = reinterpret_cast<void *>(gather), launch.kernelParams = arguments;
  launch.gridDim = dim3(2), launch.blockDim = dim3(64);
  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphExec_t executable;
  HIP(hipGraphCreate(&graph, 0));
  HIP(hipGraphAddKernelNode(&node, graph, nullptr, 0, &launch));
  HIP(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));

  // There are more sets than get code of their own.
  for (Strides given : {Strides{1, 4, 1}, {1, 4 + (1L << 32), 1}, {3, 8, -1}, {1, -4, 0}, {2, 4, 1}, {1, 4, 1}}) {
    own = given, left.bytes = given.left;
    gather<<<2, 64>>>(out, own.out, left, middle, own.right);
    check(out, given);
    HIP(hipGraphExecKernelNodeSetParams(executable, node, &launch));
    HIP(hipGraphLaunch(executable, nullptr));
    check(out, given);
  }
}
