// Loops in which each thread walks along its own row give what they give on the host, however the rows overlap.
#include "../device/parts/expect.h"

constexpr int threads = 150, pitch = 43, words = 3 * threads * pitch;

// Each is given three arrays, the thread's number, and the length of its row.
#define WALK(name, ...)                                                                                                \
  struct name {                                                                                                        \
    template <class T> __host__ __device__ void operator()(T *a, T *b, T *out, int i, int n, int pitch) const {        \
      T sum = 1;                                                                                                       \
      __VA_ARGS__;                                                                                                     \
      out[i] = sum;                                                                                                    \
    }                                                                                                                  \
  }

WALK(Dot, for (int j = 0; j < n; j++) sum = 3 * sum + a[i * pitch + j] * b[j]);
WALK(Inclusive, for (size_t j = 1; j <= size_t(n); j++) sum = 3 * sum + a[size_t(i) * pitch + j]);
WALK(Countdown, T *p = a + i * pitch; for (unsigned left = n; left != 0; left--) sum = 3 * sum + *p++);
WALK(Ragged, for (int k = i * pitch, end = k + (n + i) % 41; k < end; k++) sum = 3 * sum + a[k]);
WALK(Scan, for (int j = 0; j < n; j++) b[i * pitch + j] = sum += a[i * pitch + j]);
WALK(
    ScanBehind, for (int j = 0; j < n; j++) {
      b[i * pitch + j] = sum;
      sum += a[i * pitch + j];
    });
WALK(Backwards, for (int j = n - 1; j >= 0; j--) b[i * pitch + j] = sum = 3 * sum + a[i * pitch + j]);
WALK(Recurrence, T *x = b + i * pitch; for (int j = 1; j < n; j++) x[j] = 3 * x[j - 1] + a[i * pitch + j]);
WALK(Substitution, T *x = b + i * pitch; for (int j = n - 1; j >= 0; j--) x[j] += 3 * x[j + 1] + a[i * pitch + j]);
WALK(Accumulate, for (int j = 0; j < n; j++) b[i * pitch + 5] += a[i * pitch + j]);
WALK(
    TwoStores, for (int j = 0; j < n; j++) {
      a[i * pitch + j] = j;
      b[i * pitch + j] = sum += j;
    });

template <class Walk, class T> __global__ void walk(T *a, T *b, T *out, int n, int pitch) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < threads)
    Walk()(a, b, out, i, n, pitch);
}

template <class Walk, class T = unsigned> void check(std::initializer_list<int> distances) {
  std::vector<T> start(words);
  for (int i = 0; i < words; i++)
    start[i] = i * 7 + i / 11;
  T *memory = on_device(start);
  for (int distance : distances) {
    for (int n : {0, 1, 3, 4, 7, 8, 16, 21, 32, 40}) {
      std::vector<T> wanted = start;
      int a = 1, b = a + distance, out = words - threads;
      HIP(hipMemcpy(memory, start.data(), words * sizeof(T), hipMemcpyHostToDevice));
      walk<Walk><<<3, 64>>>(memory + a, memory + b, memory + out, n, pitch);
      for (int i = 0; i < threads; i++)
        Walk()(&wanted[a], &wanted[b], &wanted[out], i, n, pitch);
      WANT(fetch(memory, words) == wanted);
    }
  }
}

int main() {
  constexpr int apart = threads * pitch;
  check<Dot>({apart});
  check<Dot, unsigned char>({apart});
  check<Inclusive, unsigned long>({apart});
  check<Countdown, unsigned short>({apart});
  check<Ragged>({apart});
  check<Scan>({apart, 0, 1, -1});
  check<Scan, unsigned char>({apart, 0, 1});
  check<ScanBehind>({apart, 0, 1, -1});
  check<Backwards>({apart, 0, 1, -1});
  check<Recurrence>({apart, 0, 1, -1});
  check<Substitution>({apart, 0, 1, -1});
  check<Accumulate>({apart, 0});
  check<TwoStores>({apart, 0, 1, -1});
}
