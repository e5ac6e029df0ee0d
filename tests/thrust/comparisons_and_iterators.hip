// rocThrust with the user's own comparisons, with fancy iterators, and generating through const iterators.
// ROCM: 5.7 6.4 7.2
// TIMEOUT: 600
#include "data.h"
#include <thrust/binary_search.h>
#include <thrust/extrema.h>
#include <thrust/generate.h>
#include <thrust/host_vector.h>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/sort.h>
#include <thrust/transform_reduce.h>

// Padded, and too wide for one shuffle.
struct Entry {
  short rank;
  long long serial;
  bool operator==(const Entry &other) const { return rank == other.rank && serial == other.serial; }
};

struct ByRankDescending {
  __host__ __device__ bool operator()(const Entry &a, const Entry &b) const { return a.rank > b.rank; }
};

struct ByRemainder {
  int divisor;
  __host__ __device__ bool operator()(int a, int b) const {
    return a % divisor != b % divisor ? a % divisor < b % divisor : a < b;
  }
};

void check_comparisons(int n) {
  std::vector<Entry> entries;
  for (int rank : random_ints(n, -300, 300))
    entries.push_back({short(rank), (1ll << 40) + int(entries.size())});
  thrust::device_vector<Entry> device_entries(entries);
  auto first_last = thrust::max_element(device_entries.begin(), device_entries.end(), ByRankDescending());
  WANT(Entry(*first_last) == *std::max_element(entries.begin(), entries.end(), ByRankDescending()));
  thrust::stable_sort(device_entries.begin(), device_entries.end(), ByRankDescending());
  std::stable_sort(entries.begin(), entries.end(), ByRankDescending());
  WANT(holds(device_entries, entries));

  ByRemainder order{1000};
  std::vector<int> keys = random_ints(n, 0, 1 << 30), needles = random_ints(n, 0, 1 << 30), places;
  thrust::device_vector<int> device_keys(keys), device_needles(needles), device_places(keys);
  thrust::sort(device_keys.begin(), device_keys.end(), order);
  std::sort(keys.begin(), keys.end(), order);
  WANT(holds(device_keys, keys));
  thrust::lower_bound(device_keys.begin(), device_keys.end(), device_needles.begin(), device_needles.end(),
                      device_places.begin(), order);
  for (int needle : needles)
    places.push_back(std::lower_bound(keys.begin(), keys.end(), needle, order) - keys.begin());
  WANT(holds(device_places, places));
}

struct Scramble {
  int n;
  __host__ __device__ int operator()(int i) const { return int(i * 7919ll % n); }
};

struct Weigh {
  __host__ __device__ long long operator()(thrust::tuple<int, int, short> terms) const {
    return 1ll * thrust::get<0>(terms) * thrust::get<1>(terms) + thrust::get<2>(terms);
  }
};

struct Positive {
  __host__ __device__ bool operator()(int x) const { return x > 0; }
};

void check_iterators(int n) {
  std::vector<int> values = random_ints(n, -1000, 1000), negated;
  thrust::device_vector<int> in(values), out(values);
  auto counting = thrust::make_counting_iterator(0);
  auto gathered = thrust::make_permutation_iterator(in.begin(), thrust::make_transform_iterator(counting, Scramble{n}));
  auto terms = thrust::make_zip_iterator(thrust::make_tuple(gathered, counting, thrust::constant_iterator<short>(3)));
  long long sum = 0;
  for (int i = 0; i < n; i++)
    sum += 1ll * values[Scramble{n}(i)] * i + 3;
  WANT(thrust::transform_reduce(terms, terms + n, Weigh(), 0ll, thrust::plus<long long>()) == sum);

  // Reads backwards, negates as it writes, and throws away half of a pair.
  auto negating = thrust::make_transform_output_iterator(out.begin(), thrust::negate<int>());
  auto from = thrust::make_zip_iterator(thrust::make_tuple(in.rbegin(), counting));
  auto to = thrust::make_zip_iterator(thrust::make_tuple(negating, thrust::make_discard_iterator()));
  auto kept = thrust::copy_if(from, from + n, in.rbegin(), to, Positive()) - to;
  for (auto value = values.rbegin(); value != values.rend(); ++value)
    if (*value > 0)
      negated.push_back(-*value);
  WANT(holds(out, out.begin() + kept, negated));
}

// Thrust's own tests of const iterators report through such a variable, which clang lists in llvm.compiler.used.
__attribute__((used)) static __device__ int calls;

struct CountedAnswer {
  __device__ int operator()() const { return atomicAdd(&calls, 1), 42; }
};

// The HIP system's `generate` writes through a const iterator, where the host's refuses to compile.
void check_generate() {
  thrust::device_vector<int> values(std::vector<int>(1000, 1));
  thrust::generate(values.cbegin(), values.cbegin() + 300, CountedAnswer());
  WANT(thrust::generate_n(values.cbegin() + 900, 100, CountedAnswer()) == values.cend());
  std::vector<int> expected(1000, 42);
  std::fill(expected.begin() + 300, expected.begin() + 900, 1);
  WANT(holds(values, expected));
  int count = 0;
  HIP(hipMemcpyFromSymbol(&count, HIP_SYMBOL(calls), sizeof count));
  WANT(count == 400);
}

int main() {
  for (int n : SIZES) {
    check_comparisons(n);
    check_iterators(n);
  }
  check_generate();
}
