// Counts primes with the idioms that need HIP's execution model: lanes leave a loop at different times and then vote,
// and only the first warp of a block shuffles.
//
//   hipcc -O2 count_primes.hip -o count_primes
#include "check.h"

__device__ bool is_prime(unsigned number) {
  for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
    if (number % divisor == 0)
      return false;
  return number >= 2;
}

__global__ void count_primes(unsigned *total, unsigned limit) {
  __shared__ unsigned warp_counts[32];
  unsigned number = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;

  unsigned long long votes = __ballot(number < limit && is_prime(number));
  if (lane == 0)
    warp_counts[warp] = __popcll(votes);
  __syncthreads();
  if (warp != 0)
    return;

  unsigned count = lane < blockDim.x / warpSize ? warp_counts[lane] : 0;
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    count += __shfl_down(count, distance);
  if (lane == 0)
    atomicAdd(total, count);
}

int main() {
  const unsigned limit = 100'000, primes_below_limit = 9592, block = 256;
  unsigned *total;
  CHECK(hipMallocManaged(&total, sizeof *total));
  *total = 0;

  count_primes<<<(limit + block - 1) / block, block>>>(total, limit);
  CHECK(hipGetLastError());
  CHECK(hipDeviceSynchronize());

  unsigned found = *total;
  CHECK(hipFree(total));
  std::printf("%u primes below %u\n", found, limit);
  return found != primes_below_limit;
}
