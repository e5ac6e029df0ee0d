// rocThrust on 16M ints, against the standard library on one thread, and oneTBB on all.
#include "measure.h"
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#ifdef AGAINST_TBB
#include <tbb/parallel_sort.h>
#endif

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  std::vector<int> keys(16 << 20), small(keys.size()), expected(keys.size()), got(keys.size());
  std::generate(keys.begin(), keys.end(), std::mt19937());
  std::transform(keys.begin(), keys.end(), small.begin(), [](int key) { return key % 100; });
  thrust::device_vector<int> in(small), out(keys.size());

  auto race = [&](const char *row, int rounds, const Work &rosehip, const Work &baseline, const Work &prepare) {
    if (!wanted(row))
      return;
    Work finished = [&] {
      rosehip();
      HIP(hipDeviceSynchronize());
    };
    // The first run builds the kernels.
    prepare(), finished();
    Times times = compare(rounds, finished, baseline, prepare);
    thrust::copy(out.begin(), out.end(), got.begin());
    REQUIRE(got == expected);
    report(row, times);
  };

  race(
      "thrust/reduce", 9, [&] { out[0] = thrust::reduce(in.begin(), in.end()); },
      [&] { expected[0] = std::accumulate(small.begin(), small.end(), 0); }, [] {});
  race(
      "thrust/scan", 9, [&] { thrust::inclusive_scan(in.begin(), in.end(), out.begin()); },
      [&] { std::partial_sum(small.begin(), small.end(), expected.begin()); }, [] {});
  race(
      "thrust/sort", 3, [&] { thrust::sort(out.begin(), out.end()); },
      [&] { std::sort(expected.begin(), expected.end()); }, [&] { out = expected = keys; });
#ifdef AGAINST_TBB
  race(
      "thrust/tbb_sort", 3, [&] { thrust::sort(out.begin(), out.end()); },
      [&] { tbb::parallel_sort(expected.begin(), expected.end()); }, [&] { out = expected = keys; });
#endif
}
