// Every atomic operation on every type, in global and shared memory, and malloc and new under contention.
#include "parts/expect.h"

constexpr int threads = 96;

template <class T> struct Cells {
  T sum, difference, lowest, highest, swapped, swapped_out, counted, all, any, parity;
};

// Some of the values have the top bit set, so a comparison with the wrong sign shows.
template <class T> __host__ __device__ T value_for(int id) { return T(id - 40) * T(sizeof(T) == 8 ? 0x100000001 : 3); }

template <class T> __device__ void update(Cells<T> &cells, int id) {
  T value = value_for<T>(id);
  atomicAdd(&cells.sum, value);
  atomicSub_system(&cells.difference, value);
  atomicMin(&cells.lowest, value);
  atomicMax_system(&cells.highest, value);
  atomicAdd_system(&cells.swapped_out, atomicExch(&cells.swapped, value));
  for (T guess = 0, seen; (seen = atomicCAS(&cells.counted, guess, guess + 1)) != guess;)
    guess = seen;
  if constexpr (std::is_integral_v<T>) {
    atomicAnd(&cells.all, value | 0x70);
    atomicOr(&cells.any, value & ~0x70);
    atomicXor(&cells.parity, value);
  } else {
    unsafeAtomicAdd(&cells.parity, value);
  }
}

template <class T> __host__ __device__ Cells<T> initial() { return {0, 0, 9, 9, 0, 0, 0, T(-1), 0, 0}; }

// cells[0] is for the whole grid, and the next are copies of each block's shared cells.
template <class T> __global__ void contend(Cells<T> *cells) {
  __shared__ Cells<T> shared;
  if (threadIdx.x == 0)
    shared = initial<T>();
  __syncthreads();
  update(shared, threadIdx.x);
  update(cells[0], blockIdx.x * threads + threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0)
    cells[1 + blockIdx.x] = shared;
}

template <class T> void verify(const Cells<T> &got, int count) {
  Cells<T> want = initial<T>();
  for (int id = 0; id < count; id++) {
    T value = value_for<T>(id);
    want.sum += value;
    want.lowest = std::min(want.lowest, value), want.highest = std::max(want.highest, value);
    if constexpr (std::is_integral_v<T>)
      want.all &= value | 0x70, want.any |= value & ~0x70, want.parity ^= value;
    else
      want.parity += value;
  }
  WANT(got.sum == want.sum && got.difference == -want.sum && got.swapped + got.swapped_out == want.sum);
  WANT(got.lowest == want.lowest && got.highest == want.highest && got.counted == T(count));
  WANT(got.all == want.all && got.any == want.any && got.parity == want.parity);
}

template <class T> void atomics() {
  Cells<T> *cells = on_device(std::vector<Cells<T>>(5, initial<T>()));
  contend<<<4, threads>>>(cells);
  std::vector<Cells<T>> got = fetch(cells, 5);
  for (int i = 0; i < 5; i++)
    verify(got[i], i ? threads : 4 * threads);
}

__device__ unsigned rising, falling, blocks_done;
__device__ unsigned short halves[2];
__device__ int partial[8];

// The last block to finish must see what the others wrote before their fences.
__global__ void wrap_and_publish() {
  atomicInc(&rising, 9);
  atomicDec(&falling, 9);
  unsigned short *half = &halves[threadIdx.x % 2];
  for (unsigned short guess = 0, seen; (seen = atomicCAS(half, guess, guess + 1 + threadIdx.x % 2)) != guess;)
    guess = seen;
  __syncthreads();
  if (threadIdx.x)
    return;
  partial[blockIdx.x] = blockIdx.x + 1;
  __threadfence();
  if (atomicInc(&blocks_done, gridDim.x - 1) != gridDim.x - 1)
    return;
  __threadfence_system();
  int sum = 0;
  for (int value : partial)
    sum += value;
  EXPECT(sum == 36 && blocks_done == 0 && rising == 768 % 10 && falling == 10 - 768 % 10);
  EXPECT(halves[0] == 384 && halves[1] == 768);
}

__device__ long turn, sums[8];

// Each block waits for the one before it, and reads plain memory that only the orders of the atomics protect.
__global__ void orders_and_scopes() {
  __shared__ unsigned long total;
  __shared__ float extremes[2];
  if (threadIdx.x == 0)
    total = extremes[0] = extremes[1] = 0;
  __syncthreads();
  atomicAdd_block(&total, 1ul << 32);
  __hip_atomic_fetch_add(&total, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP);
  safeAtomicMin(&extremes[0], 5.0f - threadIdx.x);
  unsafeAtomicMax(&extremes[1], 5.0f - threadIdx.x);
  __syncthreads();
  if (threadIdx.x)
    return;
  while (__hip_atomic_load(&turn, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) != blockIdx.x) {
  }
  sums[blockIdx.x] = total + (blockIdx.x ? sums[blockIdx.x - 1] : 0);
  EXPECT(sums[blockIdx.x] == 0x100000001 * threads * (blockIdx.x + 1) && extremes[0] == 6 - threads &&
         extremes[1] == 5);
  long guess = -1;
  EXPECT(!__hip_atomic_compare_exchange_strong(&turn, &guess, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE,
                                               __HIP_MEMORY_SCOPE_SYSTEM));
  __hip_atomic_store(&turn, guess + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}

struct Tracked {
  int id;
  __device__ explicit Tracked(int id) : id(id) {}
  __device__ ~Tracked() { atomicAdd(&rising, 1); }
};

__device__ int length_for(int id) { return 1 + id * id % 700; }

__global__ void allocate(int **blocks) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  Tracked *tracked = new Tracked(id);
  int *block = blocks[id] = static_cast<int *>(malloc(length_for(id) * sizeof(int)));
  EXPECT(block && size_t(block) % 16 == 0);
  for (int i = 0; i < length_for(id); i++)
    block[i] = tracked->id;
  delete tracked;
}

// Memory outlives the kernel that allocated it, and another thread may free it.
__global__ void release(int **blocks) {
  int id = 1023 - (blockIdx.x * blockDim.x + threadIdx.x), wrong = 0;
  for (int i = 0; i < length_for(id); i++)
    wrong += blocks[id][i] != id;
  EXPECT(wrong == 0);
  free(blocks[id]);
}

// Nearly the whole heap is free in one piece again, and running out gives a null pointer.
__global__ void exhaust(size_t heap_bytes, char **most) {
  most[0] = static_cast<char *>(malloc(heap_bytes / 64 * 63));
  most[1] = static_cast<char *>(malloc(heap_bytes / 32));
  most[2] = static_cast<char *>(malloc(-heap_bytes));
}

// Blocks of every class, and of a few pages, come and go. Each is filled with its owner's number while it lives.
__global__ void churn() {
  unsigned id = blockIdx.x * blockDim.x + threadIdx.x, random = id * 2654435761u + 1, *held[2] = {}, words[2] = {};
  for (int round = 0; round < 14; round++) {
    int own = round % 2;
    for (unsigned at = 0; at < words[own]; at += 3)
      EXPECT(held[own][at] == id);
    free(held[own]);
    random = random * 1664525 + 1013904223;
    words[own] = round < 12 ? 1 + ((random >> 8) % 2048 >> random % 11) : 0;
    held[own] = static_cast<unsigned *>(malloc(4 * words[own]));
    EXPECT(!held[own] == !words[own] && uintptr_t(held[own]) % 16 == 0);
    for (unsigned at = 0; held[own] && at < words[own]; at++)
      held[own][at] = id;
  }
}

int main() {
  atomics<int>();
  atomics<unsigned>();
  atomics<long long>();
  atomics<unsigned long long>();
  atomics<float>();
  atomics<double>();
  wrap_and_publish<<<8, threads>>>();
  want_expectations_met();
  orders_and_scopes<<<8, threads>>>();
  want_expectations_met();

  // Together the rounds take more than the heap holds.
  int **blocks = poisoned<int *>(1024);
  for (int round = 0; round < 8; round++) {
    allocate<<<8, 128>>>(blocks);
    release<<<16, 64>>>(blocks);
  }
  want_expectations_met();
  unsigned destroyed;
  HIP(hipMemcpyFromSymbol(&destroyed, HIP_SYMBOL(rising), sizeof destroyed));
  WANT(destroyed == 768 % 10 + 8 * 1024);

  churn<<<4, 128>>>();
  want_expectations_met();

  size_t heap_bytes;
  HIP(hipDeviceGetLimit(&heap_bytes, hipLimitMallocHeapSize));
  char **most = poisoned<char *>(3);
  exhaust<<<1, 1>>>(heap_bytes, most);
  std::vector<char *> got = fetch(most, 3);
  WANT(got[0] && !got[1] && !got[2]);
}
