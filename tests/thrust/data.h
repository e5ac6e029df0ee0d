// Inputs for the rocThrust tests, and a comparison of their outputs.
#pragma once
#include "../cases/check.h"
#include <algorithm>
#include <random>
#include <thrust/copy.h>
#include <thrust/device_vector.h>

// One element, part of a block, and enough blocks for look-back and several merge passes.
constexpr int SIZES[] = {1, 777, 200003};

inline std::vector<int> random_ints(int n, int low, int high) {
  static std::minstd_rand engine;
  std::vector<int> values(n);
  for (int &value : values)
    value = low + int(engine() % (high - low));
  return values;
}

// Whether the start of `device`, up to `end`, is exactly `expected`.
template <class T, class Iterator>
bool holds(thrust::device_vector<T> &device, Iterator end, const std::vector<T> &expected) {
  std::vector<T> got(end - device.begin());
  thrust::copy(device.begin(), end, got.begin());
  return got == expected;
}

template <class T> bool holds(thrust::device_vector<T> &device, const std::vector<T> &expected) {
  return holds(device, device.end(), expected);
}
