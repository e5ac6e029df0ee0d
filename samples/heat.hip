// Spreads heat over a plate that wraps round at its edges: 2-D blocks, a tile in shared memory, and a stream timed by
// events.
//
//   hipcc -O2 heat.hip -o heat
#include "check.h"
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

constexpr int SIDE = 512, TILE = 16, STEPS = 100;
constexpr float RATE = 0.2f;

__global__ void step(float *next, const float *plate) {
  __shared__ float tile[TILE + 2][TILE + 2];
  int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
  for (int y = threadIdx.y; y < TILE + 2; y += TILE)
    for (int x = threadIdx.x; x < TILE + 2; x += TILE)
      tile[y][x] = plate[(top + y - 1 + SIDE) % SIDE * SIDE + (left + x - 1 + SIDE) % SIDE];
  __syncthreads();

  int x = threadIdx.x + 1, y = threadIdx.y + 1;
  float around = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
  next[(top + y - 1) * SIDE + left + x - 1] = tile[y][x] + RATE * (around - 4 * tile[y][x]);
}

int main() {
  std::vector<float> host(SIDE * SIDE);
  const size_t bytes = host.size() * sizeof(float);
  host[SIDE / 2 * SIDE + SIDE / 2] = 1;

  float *plate, *next;
  hipStream_t stream;
  hipEvent_t start, stop;
  CHECK(hipMalloc(&plate, bytes));
  CHECK(hipMalloc(&next, bytes));
  CHECK(hipStreamCreate(&stream));
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&stop));

  CHECK(hipMemcpyAsync(plate, host.data(), bytes, hipMemcpyHostToDevice, stream));
  for (int i = 0; i < STEPS; i++) {
    step<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE), 0, stream>>>(next, plate);
    std::swap(plate, next);
    // The first launch also builds the kernel, so timing starts after it.
    if (i == 0)
      CHECK(hipEventRecord(start, stream));
  }
  CHECK(hipGetLastError());
  CHECK(hipEventRecord(stop, stream));
  CHECK(hipMemcpyAsync(host.data(), plate, bytes, hipMemcpyDeviceToHost, stream));
  CHECK(hipStreamSynchronize(stream));

  float milliseconds;
  CHECK(hipEventElapsedTime(&milliseconds, start, stop));
  CHECK(hipEventDestroy(start));
  CHECK(hipEventDestroy(stop));
  CHECK(hipStreamDestroy(stream));
  CHECK(hipFree(plate));
  CHECK(hipFree(next));

  // No heat is lost, and each step adds twice the rate to its variance along an axis.
  double heat = std::accumulate(host.begin(), host.end(), 0.0), variance = 0;
  for (int i = 0; i < SIDE * SIDE; i++)
    variance += host[i] * std::pow(i % SIDE - SIDE / 2, 2);
  std::printf("heat %.4f, variance %.3f, %.3f ms a step\n", heat, variance, milliseconds / (STEPS - 1));
  return std::abs(heat - 1) < 1e-4 && std::abs(variance - 2 * RATE * STEPS) < 1e-2 ? 0 : 1;
}
