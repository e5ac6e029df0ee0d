// A kernel that is hard on compilers, chosen by one of DEPTH, BARRIERS and STATEMENTS. Prints the seconds that its
// first launch took, and fails if its result is wrong.
#include <chrono>
#include <cstdio>
#include <hip/hip_runtime.h>
#include <vector>

constexpr unsigned THREADS = 256, WORDS = 1024;

#define TIMES_10(X) X X X X X X X X X X
#define TIMES_100(X) TIMES_10(TIMES_10(X))
#define TIMES_1000(X) TIMES_10(TIMES_100(X))
#define TIMES_2000(X) TIMES_1000(X X)
#define TIMES_20000(X) TIMES_10(TIMES_2000(X))
#define PASTE(A, B) A##B
#define TIMES(COUNT, X) PASTE(TIMES_, COUNT)(X)

#if defined(DEPTH)
template <int D> __host__ __device__ __noinline__ unsigned tree(unsigned x, const unsigned *in) {
  if constexpr (D == 0)
    return x * 3 + in[x % WORDS];
  else
    return tree<D - 1>(tree<D - 1>(x ^ D * 3, in) ^ (D * 3 + 1), in);
}

__host__ __device__ unsigned work(unsigned thread, const unsigned *in) { return tree<DEPTH>(thread, in); }
#elif defined(STATEMENTS)
__host__ __device__ unsigned work(unsigned thread, const unsigned *in) {
  unsigned x = thread, n = 0;
  TIMES(STATEMENTS, n++; x = x * (2 * n + 1) + (x >> 7) + in[thread + n % 700];)
  return x;
}
#endif

#if defined(BARRIERS)
__global__ void kernel(unsigned *out, const unsigned *in) {
  __shared__ unsigned cells[2][THREADS];
  unsigned x = in[threadIdx.x], n = 0;
  TIMES(BARRIERS, n++; cells[n % 2][threadIdx.x] = x; __syncthreads();
        x = x * 3 + cells[n % 2][(threadIdx.x + n) % THREADS];)
  out[threadIdx.x] = x;
}

std::vector<unsigned> expected(const unsigned *in) {
  std::vector<unsigned> x(in, in + THREADS);
  for (unsigned n = 1; n <= BARRIERS; n++) {
    auto cells = x;
    for (unsigned thread = 0; thread < THREADS; thread++)
      x[thread] = x[thread] * 3 + cells[(thread + n) % THREADS];
  }
  return x;
}
#else
__global__ void kernel(unsigned *out, const unsigned *in) { out[threadIdx.x] = work(threadIdx.x, in); }

std::vector<unsigned> expected(const unsigned *in) {
  std::vector<unsigned> x;
  for (unsigned thread = 0; thread < THREADS; thread++)
    x.push_back(work(thread, in));
  return x;
}
#endif

int main() {
  unsigned *in, *out;
  if (hipHostMalloc(&in, WORDS * sizeof *in) || hipHostMalloc(&out, THREADS * sizeof *out))
    return 1;
  for (unsigned i = 0; i < WORDS; i++)
    in[i] = i * 2654435761u >> 3;
  auto start = std::chrono::steady_clock::now();
  kernel<<<1, THREADS>>>(out, in);
  if (hipDeviceSynchronize())
    return 1;
  std::printf("%g\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  return std::vector(out, out + THREADS) != expected(in);
}
