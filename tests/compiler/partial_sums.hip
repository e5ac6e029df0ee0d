// Atomic additions that a CPU's workers keep to themselves for a while, and the accesses that must see them.
// DEVICE: intel-cpu
#include "../cases/check.h"

constexpr int BLOCK = 64, BLOCKS = 300, THREADS = BLOCK * BLOCKS;

template <class T> T *filled(size_t n, T value) {
  T *memory = poisoned<T>(n);
  HIP(hipMemcpy(memory, std::vector<T>(n, value).data(), n * sizeof(T), hipMemcpyHostToDevice));
  return memory;
}

__device__ int id() { return blockIdx.x * blockDim.x + threadIdx.x; }

// The bins lie on both sides of the pointer, and far beyond any window.
constexpr int BINS = 40'000, BELOW = 1000;
__host__ __device__ int bin_of(int at) { return at % 3 ? at % 101 : at * 7 % BINS; }

__global__ void histogram(int *bins, const int *weights, int n) {
  for (int at = id(); at < n; at += gridDim.x * blockDim.x) {
    atomicAdd(&bins[bin_of(at) - BELOW], weights[at]);
    atomicSub(&bins[bin_of(at) % 5], 1);
  }
}

void counts_into_bins(int blocks) {
  const int n = 50'000;
  std::vector<int> weights(n), expected(BINS, 9);
  for (int at = 0; at < n; at++) {
    expected[bin_of(at)] += weights[at] = at % 4 - 1;
    expected[BELOW + bin_of(at) % 5]--;
  }
  int *bins = filled(BINS, 9), *in = poisoned<int>(n);
  HIP(hipMemcpy(in, weights.data(), n * sizeof(int), hipMemcpyHostToDevice));
  histogram<<<blocks, BLOCK>>>(bins + BELOW, in, n);
  want_each(bins, BINS, [&](int bin) { return expected[bin]; });
}

// Both pointers are to one array. A thread reads its own word, and then writes it between two additions.
__global__ void comes_back(unsigned *counts, unsigned *alias, unsigned *seen) {
  atomicAdd(&counts[id()], 5);
  seen[id()] = alias[id()];
  atomicAdd(&counts[id()], 100);
  alias[id()] = 20;
  atomicAdd(&counts[id()], 1);
}

__global__ void block_reads_its_total(unsigned long long *totals, const unsigned *halves, unsigned *seen) {
  atomicAdd(&totals[blockIdx.x], 0x1'0800'0000ull);
  __syncthreads();
  seen[id()] = halves[2 * blockIdx.x + 1];
}

// The last block to arrive must find every other's addition.
__global__ void last_block_reads(int *total, unsigned *arrived, int *seen) {
  atomicAdd(total, 1);
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(arrived, 1) == gridDim.x - 1) {
    __threadfence();
    *seen = atomicAdd(total, 0);
  }
}

struct Cluster {
  float sum;
  int members;
};

__global__ void clusters(Cluster *all) {
  atomicAdd(&all[id() % 7].sum, float(id() % 7));
  atomicAdd(&all[id() % 7].members, 1);
}

// One thread's additions round in its own order, through whichever pointer it makes them.
template <class Add> __host__ __device__ void in_turn(float *sums, float *alias, int rounds, Add add) {
  for (int round = 0; round < rounds; round++) {
    add(&sums[round % 5], 1.0f + round);
    add(&alias[round % 3], round % 4 ? 0.7f : sums[round % 7] / 1024);
  }
}

__global__ void one_thread(float *sums, float *alias, int rounds) {
  in_turn(sums, alias, rounds, [](float *sum, float term) { atomicAdd(sum, term); });
}

// The workers' sums start from different values, and meet an infinity.
__global__ void weigh(double *sums, int n) {
  for (int at = id(); at < n; at += gridDim.x * blockDim.x) {
    atomicAdd(&sums[at % 4], 0.25 * (at % 4));
    atomicAdd(&sums[4], at == n / 2 ? -INFINITY : 1.0);
  }
}

int main() {
  for (int blocks : {1, 7, 800})
    counts_into_bins(blocks);

  unsigned *counts = filled(THREADS, 3u), *seen = poisoned<unsigned>(THREADS);
  comes_back<<<BLOCKS, BLOCK>>>(counts, counts, seen);
  want_each(seen, THREADS, [](int) { return 8; });
  want_each(counts, THREADS, [](int) { return 21; });

  auto *totals = filled(BLOCKS, 0ull);
  block_reads_its_total<<<BLOCKS, BLOCK>>>(totals, reinterpret_cast<unsigned *>(totals), seen);
  want_each(seen, THREADS, [](int) { return BLOCK + 2; });

  int *total = filled(2, 0);
  last_block_reads<<<BLOCKS, BLOCK>>>(total, filled(1, 0u), total + 1);
  want_each(total, 2, [](int) { return THREADS; });

  // Adding zero to minus zero changes its sign. The eighth cluster gets nothing.
  Cluster *all = filled(8, Cluster{-0.0f, 0});
  clusters<<<7 * 40, BLOCK>>>(all);
  auto got = fetch(all, 8);
  for (int at = 0; at < 8; at++) {
    const int members = at < 7 ? 40 * BLOCK : 0;
    WANT(got[at].members == members && got[at].sum == members * at &&
         bool(__builtin_signbit(got[at].sum)) == (at == 7));
  }

  const int n = 1 << 20;
  double *sums = filled(5, 7.0);
  weigh<<<BLOCKS, BLOCK>>>(sums, n);
  want_each(sums, 5, [](int at) { return at < 4 ? 7 + at * (n / 16) : -INFINITY; });

  std::vector<float> serial(7, 0x1p24f);
  float *rounded = filled(7, serial[0]);
  in_turn(&serial[0], &serial[3], 500, [](float *sum, float term) { *sum += term; });
  one_thread<<<1, 1>>>(rounded, rounded + 3, 500);
  want_each(rounded, 7, [&](int at) { return serial[at]; });
}
