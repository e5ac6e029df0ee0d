// Output past the buffer is counted, and %n is refused. The stream goes on printing after both.
// DEVICE: intel-cpu
// STDOUT: line 9
// STDERR: the printf buffer was full, and 90 messages were lost
// STDOUT: a%nb 5
// STDERR: a kernel gave %n to printf
// STDOUT: line 0 again
#include "parts/expect.h"

// A record takes 40 bytes: its header, and two items of 16.
__global__ void lines(int count) {
  for (int i = 0; i < count; i++)
    printf("line %d\n", i);
}

__global__ void print(const char *format, int *count) { printf(format, count, 5); }

hipError_t printed(const char *format, int *count) {
  char *text = poisoned<char>(strlen(format) + 1);
  HIP(hipMemcpy(text, format, strlen(format) + 1, hipMemcpyHostToDevice));
  print<<<1, 1>>>(text, count);
  hipDeviceSynchronize();
  return hipGetLastError();
}

int main() {
  HIP(hipDeviceSetLimit(hipLimitPrintfFifoSize, 400));
  lines<<<1, 1>>>(100);
  int *count = zeroed();
  WANT(printed("a%nb %d\n", count) == hipErrorNotSupported && take(count) == 0);
  HIP(printed("line %zu again\n", nullptr));
}
