// A shader unrolls the loops that index a thread's own arrays, and splits an access through a choice of memories.
// FORMS: portable
#include "../cases/check.h"
#include <numeric>

constexpr int THREADS = 96, ROWS = 6, COLUMNS = 12;

// Its loops are too long for the image to have them unrolled. Threads leave them at different times.
__host__ __device__ unsigned work(const unsigned *in, unsigned *out, unsigned thread) {
  unsigned cells[ROWS][COLUMNS], spare[4] = {thread, 1, 2, 3}, sum = 0;
  for (int row = 0; row < ROWS; row++)
    for (int column = 0; column < COLUMNS; column++) {
      const unsigned *source = thread % 5 > column % 4 ? in + row * COLUMNS + column : spare;
      cells[row][column] = source[1] * 3 + source[2] * row + (source[3] ^ thread);
    }
  for (int row = 0; row < ROWS; row++) {
    for (int column = 0; column < COLUMNS; column++) {
      sum = sum * 31 + cells[row][column] / (1 + column % 7) + cells[ROWS - 1 - row][column] % (3 + thread);
      if (sum % 23 == 0)
        break;
      cells[row][COLUMNS - 1 - column] ^= sum;
    }
    (sum & 1 ? out + 4 * thread : spare)[row % 2 + 1] = sum;
    if (sum % 11 == 0)
      break;
  }
  return sum + spare[1] + 7 * spare[2];
}

__global__ void each(const unsigned *in, unsigned *out) { out[4 * threadIdx.x] = work(in, out, threadIdx.x); }

int main() {
  std::vector<unsigned> in(ROWS * COLUMNS + 3), wanted(4 * THREADS, 0xA5A5A5A5);
  std::iota(in.begin(), in.end(), 1000);
  unsigned *numbers = poisoned<unsigned>(in.size()), *out = poisoned<unsigned>(wanted.size());
  HIP(hipMemcpy(numbers, in.data(), in.size() * sizeof in[0], hipMemcpyHostToDevice));
  each<<<1, THREADS>>>(numbers, out);
  for (int thread = 0; thread < THREADS; thread++)
    wanted[4 * thread] = work(in.data(), wanted.data(), thread);
  want_each(out, wanted.size(), [&](int i) { return wanted[i]; });
}
