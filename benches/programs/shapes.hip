// One stencil, launched and indexed in ways that suit a CPU badly, against the way that suits it best.
#include "measure.h"
#include <hip/hip_runtime.h>
#include <numeric>

// The image fits in a cache, so that memory hides no cost.
constexpr int SIDE = 640, CELLS = SIDE * SIDE, LAUNCHES = 20;

template <class At> __device__ void blur(int *out, int side, int x, int y, At at) {
  out[y * side + x] = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
}

__device__ int clamped(const int *in, int side, int x, int y) {
  return in[min(max(y, 0), side - 1) * side + min(max(x, 0), side - 1)];
}

template <bool IS_TURNED> __global__ void by_place(int *out, const int *in, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  blur(out, side, IS_TURNED ? y : x, IS_TURNED ? x : y, [&](int x, int y) { return clamped(in, side, x, y); });
}

// The outermost threads only load.
__global__ void by_tile(int *out, const int *in, int side) {
  __shared__ int tile[18][18];
  int left = blockIdx.x * 16 - 1, top = blockIdx.y * 16 - 1;
  tile[threadIdx.y][threadIdx.x] = clamped(in, side, left + threadIdx.x, top + threadIdx.y);
  __syncthreads();
  if (threadIdx.x > 0 && threadIdx.x < 17 && threadIdx.y > 0 && threadIdx.y < 17)
    blur(out, side, left + threadIdx.x, top + threadIdx.y, [&](int x, int y) { return tile[y - top][x - left]; });
}

// Each thread works out its neighbour's cell and swaps with it, so a warp must stay whole across its two rows.
__global__ void by_warp(int *out, const int *in, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int other = y ^ 1;
  auto at = [&](int x, int y) { return clamped(in, side, x, y); };
  out[y * side + x] = __shfl_xor(at(x - 1, other) + at(x + 1, other) + at(x, other - 1) + at(x, other + 1), 16);
}

__global__ void by_number(int *out, const int *in, int side) {
  int number = blockIdx.x * blockDim.x + threadIdx.x;
  blur(out, side, number % side, number / side, [&](int x, int y) { return clamped(in, side, x, y); });
}

int main(int count, char **arguments) {
  read_arguments(count, arguments);
  int *in, *ours, *theirs;
  for (int **buffer : {&in, &ours, &theirs})
    HIP(hipMallocManaged(buffer, CELLS * sizeof(int)));
  std::iota(in, in + CELLS, 0);
  using Kernel = void (*)(int *, const int *, int);
  auto launches = [&](Kernel kernel, dim3 grid, dim3 block, int *out) -> Work {
    return [=] {
      for (int launch = 0; launch < LAUNCHES; launch++)
        kernel<<<grid, block>>>(out, in, SIDE);
      HIP(hipDeviceSynchronize());
    };
  };
  Work baseline = launches(by_place<false>, dim3(SIDE / 32, SIDE / 8), dim3(32, 8), theirs);
  auto row = [&](const std::string &name, Kernel kernel, dim3 grid, dim3 block) {
    if (!wanted("shapes/" + name))
      return;
    Work rosehip = launches(kernel, grid, block, ours);
    std::fill_n(ours, CELLS, -1);
    rosehip(), baseline();
    REQUIRE(std::equal(ours, ours + CELLS, theirs));
    report("shapes/" + name, compare(9, rosehip, baseline));
  };
  row("8_by_8", by_place<false>, dim3(SIDE / 8, SIDE / 8), dim3(8, 8));
  row("10_by_10", by_place<false>, dim3(SIDE / 10, SIDE / 10), dim3(10, 10));
  row("one_thread", by_place<false>, dim3(SIDE, SIDE), 1);
  row("y_along_memory", by_place<true>, dim3(SIDE / 16, SIDE / 16), dim3(16, 16));
  row("shared_tile", by_tile, dim3(SIDE / 16, SIDE / 16), dim3(18, 18));
  row("warp_across_rows", by_warp, dim3(SIDE / 16, SIDE / 16), dim3(16, 16));
  row("one_index", by_number, CELLS / 256, 256);
}
