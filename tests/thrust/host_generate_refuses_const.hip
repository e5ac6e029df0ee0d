// Generating through a host vector's const iterators stops the build with Thrust's own message.
// ROCM: 5.7 6.4 7.2
// ERROR: generating to `const` iterators is not allowed
#include <thrust/generate.h>
#include <thrust/host_vector.h>

int main() {
  thrust::host_vector<int> values(10);
  thrust::generate(values.cbegin(), values.cend(), [] { return 42; });
}
