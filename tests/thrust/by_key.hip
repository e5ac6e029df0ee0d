// rocThrust's by-key algorithms, against plain loops.
// ROCM: 5.7 6.4 7.2
// TIMEOUT: 600
#include "data.h"
#include <numeric>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

using Host = std::vector<int>;
using Device = thrust::device_vector<int>;

void sort_pairs(Host &keys, Host &values) {
  std::vector<std::pair<int, int>> pairs;
  for (size_t i = 0; i < keys.size(); i++)
    pairs.emplace_back(keys[i], values[i]);
  std::stable_sort(pairs.begin(), pairs.end(), [](auto a, auto b) { return a.first < b.first; });
  for (size_t i = 0; i < keys.size(); i++)
    std::tie(keys[i], values[i]) = pairs[i];
}

// Leaves the pairs sorted.
void check_sort(Host &keys, Host &values) {
  Device device_keys(keys), device_values(values);
  thrust::stable_sort_by_key(device_keys.begin(), device_keys.end(), device_values.begin());
  sort_pairs(keys, values);
  WANT(holds(device_keys, keys) && holds(device_values, values));
}

void check_segments(const Host &keys, const Host &values) {
  Host heads, firsts, sums, inclusive, exclusive;
  for (size_t i = 0; i < keys.size(); i++) {
    if (i == 0 || keys[i] != keys[i - 1])
      heads.push_back(keys[i]), firsts.push_back(values[i]), sums.push_back(0);
    exclusive.push_back(7 + sums.back());
    inclusive.push_back(sums.back() += values[i]);
  }

  Device in_keys(keys), in_values(values), out_keys(keys), out_values(keys);
  auto ends =
      thrust::reduce_by_key(in_keys.begin(), in_keys.end(), in_values.begin(), out_keys.begin(), out_values.begin());
  WANT(holds(out_keys, ends.first, heads) && holds(out_values, ends.second, sums));

  thrust::inclusive_scan_by_key(in_keys.begin(), in_keys.end(), in_values.begin(), out_values.begin());
  WANT(holds(out_values, inclusive));
  thrust::exclusive_scan_by_key(in_keys.begin(), in_keys.end(), in_values.begin(), out_values.begin(), 7);
  WANT(holds(out_values, exclusive));

  ends = thrust::unique_by_key_copy(in_keys.begin(), in_keys.end(), in_values.begin(), out_keys.begin(),
                                    out_values.begin());
  WANT(holds(out_keys, ends.first, heads) && holds(out_values, ends.second, firsts));
}

// Among equal keys, those of the first range come first.
void check_merge(Host keys, Host values) {
  Host more_keys = random_ints(keys.size() / 3 + 1, -60, 60), more_values = random_ints(more_keys.size(), 100, 200);
  sort_pairs(more_keys, more_values);
  Device a(keys), a_values(values), b(more_keys), b_values(more_values);
  keys.insert(keys.end(), more_keys.begin(), more_keys.end());
  values.insert(values.end(), more_values.begin(), more_values.end());
  Device merged(keys), merged_values(values);
  thrust::merge_by_key(a.begin(), a.end(), b.begin(), b.end(), a_values.begin(), b_values.begin(), merged.begin(),
                       merged_values.begin());
  sort_pairs(keys, values);
  WANT(holds(merged, keys) && holds(merged_values, values));
}

int main() {
  for (int n : SIZES) {
    // Segments of a few elements.
    check_segments(random_ints(n, 0, 2), random_ints(n, -100, 100));

    Host keys = random_ints(n, -20, 20), values = random_ints(n, -100, 100);
    check_sort(keys, values);

    // Segments that span blocks.
    check_segments(keys, values);
    check_merge(keys, values);
  }

  // Above a million keys the radix sort changes algorithm, and keys of all 32 bits need each of its passes.
  Host keys(1200000), values(keys.size());
  std::generate(keys.begin(), keys.end(), std::mt19937());
  std::iota(values.begin(), values.end(), 0);
  check_sort(keys, values);
}
