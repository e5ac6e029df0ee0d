// What one kernel leaves in shared memory is not taken for the record of another's accesses.
// DEVICE: intel-cpu
// ENV: ROSEHIP_CHECK=race
#include "reports.h"

constexpr int THREADS = 256, WORDS = 6000;

// Such words name the first few hundred threads that a process runs.
__global__ void litter(long *out) {
  __shared__ long words[WORDS];
  for (int i = threadIdx.x; i < WORDS; i += blockDim.x)
    words[i] = long(i % 512) << 18;
  __syncthreads();
  out[threadIdx.x] = words[out[threadIdx.x]];
}

__global__ void reverse(long *out) {
  __shared__ int cells[THREADS];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = cells[THREADS - 1 - threadIdx.x];
}

int main() {
  start_log();
  long *out = zeroed<long>(THREADS);
  litter<<<1, 64>>>(out);
  reverse<<<1, THREADS>>>(out);
  REPORTS(hipSuccess);
  WANT(first_of(out) == THREADS - 1);
}
