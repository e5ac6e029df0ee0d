// Lanes that miss a barrier, a _sync call or a shuffle are reported. Threads that have returned raise nothing.
// FLAGS: -g
// ENV: ROSEHIP_CHECK=sync
#include "reports.h"

constexpr hipError_t BAD = hipErrorLaunchFailure;

constexpr int BARRIER = __LINE__ + 3;
__global__ void barrier(int *out) {
  if (threadIdx.x < 33)
    __syncthreads();
  out[threadIdx.x] = 1;
}

constexpr int MASK = __LINE__ + 3;
__global__ void mask(int *out, unsigned long long lanes) {
  if (threadIdx.x == 34)
    *out = __any_sync(lanes, 1);
}

constexpr int SHUFFLE = __LINE__ + 4;
__global__ void shuffle(int *out, unsigned writers) {
  if (threadIdx.x >= 40)
    return;
  int next = 2 * __shfl_down(int(threadIdx.x), 1);
  if (threadIdx.x < writers)
    out[threadIdx.x] = next;
}

__global__ void sound(int *out, unsigned n) {
  if (threadIdx.x >= n)
    return;
  __syncthreads();
  int sum = 1;
  for (unsigned step = 1; step < 32; step *= 2) {
    int further = __shfl_down(sum, step);
    sum += threadIdx.x % 32 + step < 32 && threadIdx.x + step < n ? further : 0;
  }
  __syncwarp();
  out[threadIdx.x] = sum;
}

int main() {
  start_log();
  int *out = zeroed<int>(64);
  barrier<<<1, 64>>>(out);
  REPORTS(BAD, "partial barrier", line(BARRIER), thread(0, 32), "lanes 0xfffffffe");
  mask<<<1, 64>>>(out, 4);
  REPORTS(hipSuccess);
  mask<<<1, 64>>>(out, 6);
  REPORTS(BAD, "absent lane", line(MASK), thread(0, 34), "lanes 0x2");
  shuffle<<<1, 64>>>(out, 39);
  REPORTS(hipSuccess);
  shuffle<<<1, 64>>>(out, 40);
  REPORTS(BAD, "shuffle from an inactive lane", line(SHUFFLE), thread(0, 39), "lane 8 was inactive");
  sound<<<1, 64>>>(out, 45);
  REPORTS(hipSuccess);
  WANT(first_of(out + 32) == 13);
}
