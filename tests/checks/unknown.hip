// A misspelt check must not look like one that has passed.
// DEVICE: intel-cpu
// ENV: ROSEHIP_CHECK=memory,races
// STDERR: ROSEHIP_CHECK names races
#include "../cases/check.h"

int main() {
  void *memory;
  WANT(hipMalloc(&memory, 4) == hipErrorInvalidValue);
}
