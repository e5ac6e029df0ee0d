// Loops with more sums than a CPU has registers, which the block form distributes. Sums of small integers are exact.
// DEVICE: intel-cpu
#include "../cases/check.h"

constexpr int SIDE = 16, THREADS = SIDE * SIDE, DEPTH = 8, CELLS = 1100;

__host__ __device__ int cell(int at) { return at * at % 11 - 5; }

// A thread's columns are adjacent, so they are transposed once and expanded.
struct Adjacent {
  template <class T> __host__ __device__ void operator()(T (&sums)[4][4], const T *tile, int x, int y, int) const {
#pragma nounroll
    for (int k = 0; k < DEPTH; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sums[i][j] += tile[k * 64 + y * 4 + i] * tile[512 + k * 64 + x * 4 + j];
  }
};

// The lanes make different numbers of rounds, and some make none.
struct Ragged {
  template <class T>
  __host__ __device__ void operator()(T (&sums)[4][4], const T *tile, int x, int y, int depth) const {
#pragma nounroll
    for (int k = 0; k < depth - x % 3 * 4; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
          sums[i][j] += tile[y + SIDE * i] * tile[512 + x + SIDE * j] + k;
  }
};

// Pairs of sums read each other's values from the round before.
struct Tied {
  template <class T>
  __host__ __device__ void operator()(T (&sums)[4][4], const T *tile, int x, int y, int depth) const {
#pragma nounroll
    for (int k = 0; k < depth; k++)
#pragma unroll
      for (int i = 0; i < 4; i++)
#pragma unroll
        for (int j = 0; j < 2; j++) {
          T old = sums[i][j];
          sums[i][j] = sums[3 - i][j + 2] + (tile + k * 64 + y)[SIDE * i];
          sums[3 - i][j + 2] = old - (tile + k * 64 + x)[512 + SIDE * j];
        }
  }
};

// The last round of the loop that fills the tile is for only some threads.
template <class T, class Step> __global__ void product(T *out, Step step, int passes, int depth) {
  __shared__ T tile[CELLS];
  int x = threadIdx.x, y = threadIdx.y, t = y * SIDE + x;
  T sums[4][4] = {};
  for (int pass = 0; pass < passes; pass++) {
    for (int at = t; at < CELLS; at += THREADS)
      tile[at % 100 * 11 + at / 100] = cell(at % 100 * 11 + at / 100 + pass);
    __syncthreads();
    step(sums, tile, x, y, depth);
    __syncthreads();
  }
  for (int at = 0; at < 16; at++)
    out[at * THREADS + t] = sums[at / 4][at % 4];
}

template <class T, class Step> void agrees(Step step) {
  T *out = poisoned<T>(16 * THREADS);
  product<<<1, dim3(SIDE, SIDE)>>>(out, step, 2, DEPTH);
  std::vector<T> wanted(16 * THREADS), tile(CELLS);
  for (int t = 0; t < THREADS; t++) {
    T sums[4][4] = {};
    for (int pass = 0; pass < 2; pass++) {
      for (int at = 0; at < CELLS; at++)
        tile[at] = cell(at + pass);
      step(sums, tile.data(), t % SIDE, t / SIDE, DEPTH);
    }
    for (int at = 0; at < 16; at++)
      wanted[at * THREADS + t] = sums[at / 4][at % 4];
  }
  WANT(fetch(out, 16 * THREADS) == wanted);
}

int main() {
  agrees<float>(Adjacent());
  agrees<double>(Adjacent());
  agrees<float>(Ragged());
  agrees<int>(Tied());
}
