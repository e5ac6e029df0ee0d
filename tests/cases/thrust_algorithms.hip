// Unmodified rocThrust, checked against the C++ standard library.
// TIMEOUT: 600
// BUILD: optimised
// ROCM: 5.7 6.4 7.2
// BUILD: debug -O0 -g
// ROCM: 7.2
#include "check.h"
#include <algorithm>
#include <numeric>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
struct Odd {
  __host__ __device__ bool operator()(int x) const { return x & 1; }
};
int main() {
  for (int n : {1, 1000, 1500000}) {
    std::vector<int> host(n), want(n), got(n);
    unsigned seed = n;
    for (int &x : host)
      x = (seed = seed * 1664525 + 1013904223) >> 22;
    thrust::device_vector<int> in(host.begin(), host.end()), out(n);
    WANT(thrust::reduce(in.begin(), in.end()) == std::accumulate(host.begin(), host.end(), 0));

    thrust::inclusive_scan(in.begin(), in.end(), out.begin());
    thrust::copy(out.begin(), out.end(), got.begin());
    std::partial_sum(host.begin(), host.end(), want.begin());
    WANT(got == want);

    auto kept = thrust::copy_if(in.begin(), in.end(), out.begin(), Odd()) - out.begin();
    thrust::copy(out.begin(), out.end(), got.begin());
    WANT(kept == std::copy_if(host.begin(), host.end(), want.begin(), Odd()) - want.begin());
    WANT(std::equal(got.begin(), got.begin() + kept, want.begin()));

    thrust::sort(in.begin(), in.end());
    thrust::copy(in.begin(), in.end(), got.begin());
    std::sort(host.begin(), host.end());
    WANT(got == host);
  }
}
