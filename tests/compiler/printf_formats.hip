// Formats chosen at run time, precisions that end a text with no terminator, and a lone % at the end.
// STDOUT: <ab|7>
// STDOUT: [  7|abc]
// STDOUT: -3 2.50 0.125 x 4294967295
// STDOUT: done 100
#include "../cases/check.h"

__global__ void run(int n, double real) {
  char open[3] = {'a', 'b', 'c'};
  if (threadIdx.x == 0)
    printf(n == 2 ? "<%.*s|%d>\n" : "%d %p %d\n", n, open, 7);
  else
    printf("[%*d|%.3s]\n", n + 1, 7, open);
  printf("%hhd %.2f %g %c %u\n", char(-3), n + 0.5f, real, 'x', ~0u);
#pragma clang diagnostic ignored "-Wformat"
  printf("done 100%");
}

int main() {
  run<<<1, 2>>>(2, 0.125);
  HIP(hipDeviceSynchronize());
}
