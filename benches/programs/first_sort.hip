// The least program that sorts with rocThrust, for the time to its first result.
#include <algorithm>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

int main() {
  std::vector<int> expected(200'000), got(expected.size());
  std::generate(expected.begin(), expected.end(), std::mt19937());
  thrust::device_vector<int> keys(expected);
  thrust::sort(keys.begin(), keys.end());
  thrust::copy(keys.begin(), keys.end(), got.begin());
  std::sort(expected.begin(), expected.end());
  return got != expected;
}
