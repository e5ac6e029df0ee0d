// With AMD's flag, printf gives 0, or -1 once the buffer is full.
// DEVICE: intel-cpu
// FLAGS: -mprintf-kind=buffered
// STDOUT: line 0
// STDERR: the printf buffer was full, and 1 messages were lost
#include "parts/expect.h"

__global__ void lines(int *results) {
  for (int i = 0; i < 11; i++)
    results[i] = printf("line %d\n", i);
}

int main() {
  HIP(hipDeviceSetLimit(hipLimitPrintfFifoSize, 400));
  int *results = poisoned<int>(11);
  lines<<<1, 1>>>(results);
  want_each(results, 11, [](int i) { return i < 10 ? 0 : -1; });
  WANT(printf("host\n") == 5);
}
