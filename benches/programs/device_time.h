// Times work on a device that may be much faster than a call to it.
#pragma once
#include "measure.h"
#include <hip/hip_runtime.h>

// The time that `submit`'s work takes when it follows more of the same.
//
// A GPU may pass over 100 MB in less time than a wait for it takes. So each round submits enough to hide its one wait.
inline double seconds_each(const Work &submit) {
  constexpr double ROUND_SECONDS = 0.005;
  auto round = [&](int count) {
    return seconds([&] {
      for (int i = 0; i < count; i++)
        submit();
      HIP(hipGetLastError());
      HIP(hipDeviceSynchronize());
    });
  };
  // The first builds any kernel.
  round(1);
  int count = 1;
  while (round(count) < ROUND_SECONDS)
    count *= 2;
  std::vector<double> times(7);
  std::generate(times.begin(), times.end(), [&] { return round(count) / count; });
  return median(times);
}

template <class T> T *device_array(size_t count) {
  T *array;
  HIP(hipMalloc(&array, count * sizeof(T)));
  HIP(hipMemset(array, 1, count * sizeof(T)));
  return array;
}

// Bytes read and written in a second by a copy within the device's memory.
inline double device_bandwidth() {
  size_t size = 128 << 20;
  char *from = device_array<char>(size), *to = device_array<char>(size);
  double time = seconds_each([&] { HIP(hipMemcpyAsync(to, from, size, hipMemcpyDeviceToDevice, nullptr)); });
  HIP(hipFree(from));
  HIP(hipFree(to));
  return 2 * size / time;
}
