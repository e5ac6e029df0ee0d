// A CPU's stores pass its cache by when a launch writes more than that keeps. They need aligned lines, and whole ones.
// BUILD: on_pocl
// DEVICE: pocl
// BUILD: on_intel
// DEVICE: intel-cpu
#include "../cases/check.h"

__host__ __device__ unsigned pattern(size_t i) { return i * 2654435761u >> 7; }

template <class T, int WORDS> struct Row {
  T words[WORDS];
};

template <class T> __global__ void fill(T *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = T(pattern(i));
}

template <class T, int WORDS> __global__ void increment(Row<T, WORDS> *out, const Row<T, WORDS> *in, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    Row<T, WORDS> row = in[i];
    for (T &word : row.words)
      word += 1;
    out[i] = row;
  }
}

template <class T, int WORDS> void check(int cache_bytes) {
  // The last gang is ragged.
  int rows = cache_bytes / sizeof(Row<T, WORDS>) + 5, n = rows * WORDS;
  T *in = poisoned<T>(n), *out = poisoned<T>(n + 2);
  T poison = fetch(out, 1)[0];
  fill<<<(n + 255) / 256, 256>>>(in, n);
  for (int skipped : {0, 1}) {
    increment<<<64, 256>>>((Row<T, WORDS> *)(out + skipped), (Row<T, WORDS> *)in, rows);
    want_each(out + skipped, n + 1, [&](int i) { return i < n ? T(T(pattern(i)) + 1) : poison; });
  }
  increment<<<64, 256>>>((Row<T, WORDS> *)in, (Row<T, WORDS> *)in, rows);
  want_each(in, n, [](int i) { return T(T(pattern(i)) + 1); });
  HIP(hipFree(in));
  HIP(hipFree(out));
}

int main() {
  int cache_bytes;
  HIP(hipDeviceGetAttribute(&cache_bytes, hipDeviceAttributeL2CacheSize, 0));
  WANT(cache_bytes > 0);
  // With a larger cache than twice this, the test would take too long to outgrow it.
  cache_bytes = std::min(cache_bytes, 64 << 20);
  check<unsigned short, 1>(cache_bytes);
  check<float, 1>(cache_bytes);
  check<double, 1>(cache_bytes);
  check<unsigned, 3>(cache_bytes);
  check<unsigned char, 4>(cache_bytes);
}
