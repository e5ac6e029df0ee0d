// For tests of arithmetic, which must allow for a device that flushes denormals.
#pragma once
#include "check.h"
#include <limits>

template <class T> __global__ void halve(T *number) { *number /= 2; }

// A Vulkan device may take denormals for zero. No other does.
template <class T> bool flushes_denormals() {
  static const bool flushes = [] {
    T *number = poisoned<T>(1), least = std::numeric_limits<T>::min();
    HIP(hipMemcpy(number, &least, sizeof least, hipMemcpyHostToDevice));
    halve<<<1, 1>>>(number);
    return fetch(number, 1)[0] == 0;
  }();
  const char *backend = std::getenv("ROSEHIP_BACKEND");
  WANT(!flushes || !backend || !std::strcmp(backend, "vulkan"));
  return flushes;
}

// Whether the device may take a number for zero.
template <class T> bool is_flushed(long double x) {
  return x != 0 && x < std::numeric_limits<T>::min() && x > -std::numeric_limits<T>::min() && flushes_denormals<T>();
}
