// Checks made in device code. The host learns the first line that failed in any thread, and that checks did run.
#pragma once
#include "../../cases/check.h"

static __device__ unsigned failed_line = ~0u, checks_ran;
static __device__ unsigned char zeros[64];

#define EXPECT(...) (checks_ran = 1, (__VA_ARGS__) ? void() : void(atomicMin(&failed_line, unsigned(__LINE__))))

// The same value, but one that the compiler cannot know, nor know to be the same in every lane.
template <class T> __device__ T hidden(T value) {
  unsigned char bytes[sizeof value];
  memcpy(bytes, &value, sizeof value);
  for (unsigned char &byte : bytes)
    byte ^= zeros[threadIdx.x % 64];
  memcpy(&value, bytes, sizeof value);
  return value;
}

inline void want_expectations_met() {
  HIP(hipGetLastError());
  HIP(hipDeviceSynchronize());
  unsigned line, ran, none = 0;
  HIP(hipMemcpyFromSymbol(&line, HIP_SYMBOL(failed_line), sizeof line));
  HIP(hipMemcpyFromSymbol(&ran, HIP_SYMBOL(checks_ran), sizeof ran));
  HIP(hipMemcpyToSymbol(HIP_SYMBOL(checks_ran), &none, sizeof none));
  if (line != ~0u) {
    std::printf("FAIL on the device at line %u\n", line);
    std::exit(1);
  }
  WANT(ran);
}

template <class T> T *on_device(const std::vector<T> &values) {
  T *copy = poisoned<T>(values.size());
  HIP(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return copy;
}
