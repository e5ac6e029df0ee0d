// Scans and reductions in shared memory, whose steps the block form keeps in registers.
#include "../cases/check.h"
#include <cmath>

constexpr int BLOCKS = 3;

__host__ __device__ int input(int i) { return i * 7 % 11 - 4; }

int sum_of(int first, int end) { return first == end ? 0 : input(first) + sum_of(first + 1, end); }

// Each step reads across two of the last one's stores. In the first gang it also reads before the array.
template <class T> __global__ void scan(T *out) {
  extern __shared__ __attribute__((aligned(8))) char bytes[];
  T *sums = reinterpret_cast<T *>(bytes);
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  T own = sums[t] = input(i);
  for (int distance = 1; distance < blockDim.x; distance *= 2) {
    __syncthreads();
    T earlier = t >= distance ? sums[t - distance] : T(0);
    __syncthreads();
    sums[t] += earlier;
  }
  __syncthreads();
  out[i] = sums[t] - own;
}

// Its strides double, and then halve.
template <int THREADS> __global__ void sweeps(int *out) {
  __shared__ int sums[2 * THREADS];
  int t = threadIdx.x, first = blockIdx.x * 2 * THREADS, stride = 1;
  for (int own : {2 * t, 2 * t + 1})
    sums[own] = input(first + own);
  for (int count = THREADS; count > 0; count /= 2, stride *= 2) {
    __syncthreads();
    if (t < count)
      sums[stride * (2 * t + 2) - 1] += sums[stride * (2 * t + 1) - 1];
  }
  if (t == 0)
    sums[2 * THREADS - 1] = 0;
  for (int count = 1; count <= THREADS; count *= 2) {
    stride /= 2;
    __syncthreads();
    if (t < count) {
      int &left = sums[stride * (2 * t + 1) - 1], &right = sums[stride * (2 * t + 2) - 1], before = left;
      left = right;
      right += before;
    }
  }
  __syncthreads();
  for (int own : {2 * t, 2 * t + 1})
    out[first + own] = sums[own];
}

template <class F> __device__ float over_block(float value, float neutral, F combine) {
  __shared__ float partial[32];
  auto over_warp = [&](float own) {
    for (int bit = warpSize / 2; bit > 0; bit /= 2)
      own = combine(own, __shfl_xor(own, bit));
    return own;
  };
  int lane = threadIdx.x % warpSize;
  value = over_warp(value);
  __syncthreads();
  if (lane == 0)
    partial[threadIdx.x / warpSize] = value;
  __syncthreads();
  return over_warp(lane < blockDim.x / warpSize ? partial[lane] : neutral);
}

// Every warp ends each reduction for itself. A maximum leaves out the NaNs.
__global__ void spread(float *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = over_block(input(i), 0, [](float a, float b) { return a + b; });
  float peak = over_block(i % 4 == 0 ? i : NAN, NAN, [](float a, float b) { return fmaxf(a, b); });
  out[i] = sum * 1024 + peak - i;
}

template <class T> void check_scan(int threads) {
  T *out = poisoned<T>(BLOCKS * threads);
  scan<<<BLOCKS, threads, threads * sizeof(T)>>>(out);
  want_each(out, BLOCKS * threads, [&](int i) { return sum_of(i - i % threads, i); });
}

int main() {
  check_scan<float>(256);
  check_scan<float>(48);
  check_scan<double>(128);
  check_scan<short>(64);

  constexpr int THREADS = 128;
  int *sums = poisoned<int>(BLOCKS * 2 * THREADS);
  sweeps<THREADS><<<BLOCKS, THREADS>>>(sums);
  want_each(sums, BLOCKS * 2 * THREADS, [](int i) { return sum_of(i - i % (2 * THREADS), i); });

  float *out = poisoned<float>(BLOCKS * THREADS);
  spread<<<BLOCKS, THREADS>>>(out);
  want_each(out, BLOCKS * THREADS, [](int i) {
    int first = i - i % THREADS, end = first + THREADS;
    return sum_of(first, end) * 1024 + end - 4 - i;
  });
}
