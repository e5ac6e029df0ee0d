// The headers and the compiler serve each C++ standard and optimisation level, with debug information and OpenMP.
// FLAGS: -Wall -Wextra -pedantic -Werror
// BUILD: cxx14 -std=c++14 -O1 -g -DSTANDARD=201402
// BUILD: cxx17 -std=c++17 -Os -fopenmp -DSTANDARD=201703 -DTHREADS=3
// BUILD: cxx20 -std=c++20 -O3 -g -DSTANDARD=202002
#include "../cases/check.h"
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

static_assert(__cplusplus == STANDARD, "the standard reaches both passes");
#ifndef THREADS
#define THREADS 1
#endif

struct Node {
  const Node *next;
  int value;
};

template <class F> __global__ void sum_list(int *out, F weigh) {
  const Node last{nullptr, int(threadIdx.x)}, first{&last, 100};
  int sum = 0;
  for (const Node *node = &first; node; node = node->next)
    sum += weigh(node->value);
  out[threadIdx.x] = sum;
}

int main() {
  int *out = poisoned<int>(8 * THREADS), threads = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(THREADS)
#endif
  sum_list<<<1, 8>>>(out + 8 * __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED),
                     [] __device__(int value) { return 2 * value; });
  WANT(threads == THREADS);
  want_each(out, 8 * THREADS, [](int i) { return 200 + 2 * (i % 8); });

  // The host's conversions need clang's own support library.
  volatile float third = 1.0f / 3;
  WANT(float(static_cast<__bf16>(third)) == 0.333984375f);
}
