// Sorts and sums on the device with rocThrust as AMD ships it, and checks both against the standard library.
//
//   hipcc -O2 thrust_sort.hip -o thrust_sort
//
// TIMEOUT: 600
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

int main() {
  hipDeviceProp_t device;
  if (hipError_t error = hipGetDeviceProperties(&device, 0)) {
    std::fprintf(stderr, "%s\n", hipGetErrorString(error));
    return 1;
  }

  std::vector<unsigned> numbers(1'000'000), sorted(numbers.size());
  std::generate(numbers.begin(), numbers.end(), std::mt19937());

  thrust::device_vector<unsigned> on_device = numbers;
  thrust::sort(on_device.begin(), on_device.end());
  unsigned long long sum = thrust::reduce(on_device.begin(), on_device.end(), 0ull);
  thrust::copy(on_device.begin(), on_device.end(), sorted.begin());

  std::sort(numbers.begin(), numbers.end());
  bool right = sorted == numbers && sum == std::accumulate(numbers.begin(), numbers.end(), 0ull);
  std::printf("rocThrust sorted and summed %zu numbers on %s: %s\n", numbers.size(), device.name,
              right ? "right" : "WRONG");
  return right ? 0 : 1;
}
