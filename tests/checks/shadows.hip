// Races and reads of what nothing has written are reported with both sides. Ordered accesses raise nothing.
// DEVICE: intel-cpu
// FLAGS: -g
// ENV: ROSEHIP_CHECK=all
#include "reports.h"

constexpr hipError_t BAD = hipErrorLaunchFailure;

constexpr int TILE = __LINE__ + 3;
__global__ void no_barrier(int *out) {
  __shared__ int cells[64];
  cells[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 40)
    *out = cells[3];
}

constexpr int REUSE = __LINE__ + 6;
__global__ void reuse(int *out) {
  extern __shared__ char bytes[];
  bytes[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 1)
    *out = bytes[33];
  bytes[threadIdx.x] = 2;
}

constexpr int BLOCKS = __LINE__ + 3;
__global__ void two_blocks(double *out) {
  if (threadIdx.x == 2 && blockIdx.x < 2)
    out[1] = blockIdx.x + 1;
}

MARK(LANES) __global__ void two_lanes(int *out) { out[threadIdx.x == 9 ? 8 : threadIdx.x] = threadIdx.x; }
MARK(SAME) __global__ void same_value(int *out) { *out = 1; }

__device__ int total;
__global__ void uncleared() {
  if (threadIdx.x == 0)
    total = 0;
  if (threadIdx.x == 50)
    atomicAdd(&total, 1);
}

template <bool meets> __global__ void in_step(int *out) {
  __shared__ volatile int cells[32];
  cells[threadIdx.x] = threadIdx.x;
  if (meets)
    __syncwarp();
  out[threadIdx.x] = cells[31 - threadIdx.x];
}

// The last block adds up the others' sums, and every thread takes a lock.
__global__ void ordered(int *sums, unsigned *words) {
  __shared__ int cells[64];
  __shared__ bool is_last;
  cells[threadIdx.x] = 1;
  for (unsigned half = 32; __syncthreads(), half > 0; half /= 2)
    if (threadIdx.x < half)
      cells[threadIdx.x] += cells[threadIdx.x + half];
  if (threadIdx.x == 0) {
    sums[1 + blockIdx.x] = cells[0];
    __threadfence();
    is_last = atomicAdd(&words[0], 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && threadIdx.x < gridDim.x)
    atomicAdd(sums, sums[1 + threadIdx.x]);
  while (atomicCAS(&words[1], 0, 1))
    ;
  __threadfence();
  words[2]++;
  __threadfence();
  atomicExch(&words[1], 0);
}

MARK(COPY) template <int> __global__ void copy(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x] + 1; }
MARK(ADD) __global__ void add(int *sum) { atomicAdd(sum, 1); }

constexpr int PARTIAL = __LINE__ + 7;
__global__ void partial(int *out, unsigned filled, unsigned used) {
  __shared__ int cells[64], turned[64];
  if (threadIdx.x < filled)
    cells[threadIdx.x] = 1;
  turned[63 - threadIdx.x] = cells[threadIdx.x];
  __syncthreads();
  int value = turned[63 - threadIdx.x];
  out[threadIdx.x] = threadIdx.x < used ? value : 0;
}

struct Padded {
  char tag;
  double value;
};
__global__ void make(Padded *out) { out[threadIdx.x].tag = 1, out[threadIdx.x].value = 2; }
__global__ void move(Padded *out, const Padded *in) {
  Padded own = in[threadIdx.x];
  own.value *= 2;
  out[threadIdx.x] = own;
}

__global__ void move_words(int *out, const int *in) { out[threadIdx.x] = in[threadIdx.x]; }

// Every thread reads the total, but only the warp that overwrites it uses what it read.
__global__ void unused_read(int *out) {
  __shared__ int total;
  if (threadIdx.x == 63)
    total = 5;
  __syncthreads();
  int seen = total;
  if (threadIdx.x < 32) {
    for (int i = 0; i < out[63]; i++)
      atomicAdd(out, seen);
    if (threadIdx.x == 0)
      total = seen + 1;
  }
  __syncthreads();
  out[threadIdx.x] = total;
}

// Threads with nothing to say write to a spare word. `second` is the other thread that writes the first.
constexpr int SPARE = __LINE__ + 3;
__global__ void spare_word(int *out, int second) {
  __shared__ int cells[9];
  cells[threadIdx.x == second ? 0 : min(threadIdx.x, 8u)] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x % 8];
}

int main() {
  start_log();
  unused_read<<<1, 64>>>(zeroed<int>(64));
  REPORTS(hipSuccess, "reliance on lockstep");
  int *out = zeroed<int>(64);
  no_barrier<<<1, 64>>>(out);
  REPORTS(BAD, "data race", thread(0, 40), line(TILE + 2), thread(0, 3), line(TILE), "offset 12 in a __shared__");
  reuse<<<1, 64, 64>>>(out);
  REPORTS(BAD, "data race", thread(0, 1), line(REUSE), thread(0, 33), line(REUSE + 1));
  two_blocks<<<1000, 32>>>((double *)out);
  REPORTS(BAD, "data race", thread(0, 2), thread(1, 2), line(BLOCKS), "offset 8 in an allocation");
  two_lanes<<<1, 32>>>(out);
  REPORTS(BAD, "data race", thread(0, 8), thread(0, 9), line(LANES));
  uncleared<<<1, 64>>>();
  REPORTS(BAD, "data race", thread(0, 0), thread(0, 50), "the variable total");
  same_value<<<2, 64>>>(out);
  REPORTS(hipSuccess, "repeated write", "\"note\"", line(SAME));
  spare_word<<<1, 64>>>(out, 0);
  REPORTS(hipSuccess, "unread writes", "\"note\"", line(SPARE));
  spare_word<<<1, 64>>>(out, 40);
  REPORTS(BAD, "data race", line(SPARE));
  in_step<false><<<1, 32>>>(out);
  REPORTS(hipSuccess, "reliance on lockstep", "\"note\"");
  in_step<true><<<1, 32>>>(out);
  REPORTS(hipSuccess);
  int *sums = zeroed<int>(9);
  unsigned *words = zeroed<unsigned>(3);
  ordered<<<8, 64>>>(sums, words);
  REPORTS(hipSuccess);
  WANT(first_of(sums) == 512 && first_of(words + 2) == 512);

  int *fresh, *from_pool;
  HIP(hipMalloc(&fresh, 64 * sizeof(int)));
  // The very bytes with which new memory is filled.
  HIP(hipMemset(fresh, 0xa5, 63 * sizeof(int)));
  copy<0><<<1, 63>>>(out, fresh);
  REPORTS(hipSuccess);
  copy<0><<<1, 64>>>(out, fresh);
  REPORTS(BAD, "uninitialised read", thread(0, 63), line(COPY), "offset 252 in an allocation");
  add<<<1, 1>>>(fresh + 63);
  REPORTS(BAD, "uninitialised read", line(ADD));
  HIP(hipMallocAsync(&from_pool, 8, nullptr));
  copy<1><<<1, 1>>>(from_pool, out);
  copy<1><<<1, 2>>>(out, from_pool);
  REPORTS(BAD, "uninitialised read", thread(0, 1));
  partial<<<1, 64>>>(out, 50, 50);
  REPORTS(hipSuccess);
  partial<<<1, 64>>>(out, 50, 51);
  REPORTS(BAD, "uninitialised read", thread(0, 50), line(PARTIAL), "__shared__");

  Padded *padded;
  HIP(hipMalloc(&padded, 64 * sizeof(Padded)));
  make<<<1, 32>>>(padded);
  move_words<<<1, 128>>>((int *)(padded + 32), (int *)padded);
  move<<<1, 32>>>(padded + 32, padded);
  REPORTS(hipSuccess);
}
