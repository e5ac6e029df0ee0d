// Ends a sample with a message when a HIP call fails.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <hip/hip_runtime.h>

#define CHECK(call)                                                                                                    \
  do {                                                                                                                 \
    if (hipError_t error = (call)) {                                                                                   \
      std::fprintf(stderr, "%s: %s\n", #call, hipGetErrorString(error));                                               \
      std::exit(1);                                                                                                    \
    }                                                                                                                  \
  } while (0)
