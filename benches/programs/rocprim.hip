// Launches the kernels of rocPRIM's reduce, scan, select, radix sort and merge sort, for `benches/spills`.
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

int main() {
  // Radix sort leaves fewer to merge sort.
  thrust::device_vector<int> keys(3'000'000), out(keys.size());
  thrust::sequence(keys.rbegin(), keys.rend());
  thrust::reduce(keys.begin(), keys.end());
  thrust::inclusive_scan(keys.begin(), keys.end(), out.begin());
  thrust::copy_if(keys.begin(), keys.end(), out.begin(), [] __device__(int key) { return key % 3 == 0; });
  thrust::sort(keys.begin(), keys.end());
  thrust::sort(keys.begin(), keys.end(), [] __device__(int first, int second) { return first > second; });
  return keys.back() != 0;
}
