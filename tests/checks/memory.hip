// Each kind of bad access is reported with its line and thread, and is not made. Good ones raise nothing.
// FLAGS: -g
// ENV: ROSEHIP_CHECK=memory
// STDERR: memory error: out-of-bounds access in overrun(int*, int) (3 times)
// STDERR: write of 1 byte by thread (5, 0, 0) of block (1, 0, 0)
// STDERR: memory note: leak
// STDERR: in all, 4 times
#include "reports.h"

constexpr hipError_t BAD = hipErrorIllegalAddress;

MARK(PUT) __device__ void put(int *out, int at) { out[at] = 7; }

__global__ void overrun(int *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    put(out, i);
}
constexpr int OVERRUN = __LINE__ - 2;

// Only thread 5 of block 1 makes the access.
#define ONCE(name, parameters, ...)                                                                                    \
  MARK(name##_line) __global__ void name parameters {                                                                  \
    if (blockIdx.x == 1 && threadIdx.x == 5) {                                                                         \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
  }
#define FAULT(name, kind, ...) REPORTS(BAD, kind, line(name##_line), thread(1, 5), __VA_ARGS__)
#define GRID 2, 64

__device__ int table[10], neighbour[10];
struct Lists {
  int *first, *second;
};

ONCE(byte, (char *out, long at), out[at] = 1)
ONCE(before, (int *out, const int *in), *out = in[-1])
ONCE(far, (int *out, long at), out[at] = 1)
ONCE(stale, (int *out), atomicAdd(out + 2, 1))
ONCE(pooled, (int *out), out[3] = 1)
ONCE(null, (int *out), out[3] = 1)
ONCE(host, (int *out), *out = 1)
ONCE(vector, (float4 * out, const float *in), *out = *(const float4 *)(in + 1))
ONCE(variable, (int at), table[at] = neighbour[0] + 1)
ONCE(loaded, (Lists * lists, int at), (at & 1 ? lists->first : lists->second)[at] = 1)
ONCE(shared, (int *out, int at), __shared__ int cells[8]; cells[at] = 1; *out = cells[at - 1])
ONCE(dynamic, (int *out, int at), extern __shared__ int cells[]; cells[at] = 1; *out = cells[at - 1])
ONCE(local, (int *out, int at), int cells[4] = {1, 2, 3, at}; cells[at - 3] = 9; *out = cells[at])
ONCE(heap, (char **out, int at), char *block = *out = (char *)malloc(21); block[at - 1] = block[at] = 1)
ONCE(freed, (char **blocks), free(*blocks); blocks[1] = (char *)malloc(21); ((volatile char *)*blocks)[4] = 1)
ONCE(twice, (char **blocks), free(*blocks))

MARK(CALLEE) __device__ __noinline__ int read_at(const int *cells, int at) { return cells[at]; }
ONCE(lent, (int *out, int at), int cells[4] = {at, 2, 3, 4}; *out = read_at(cells, at))

// A pointer may lie outside its allocation, or at its end, until it is used.
__global__ void moved(int *biased, int *end, long bias) {
  __shared__ int cells[64];
  int own[3] = {1, 2, int(bias)};
  cells[threadIdx.x] = biased[bias + threadIdx.x];
  __syncthreads();
  end[-1 - int(threadIdx.x)] = read_at(cells + 64, -1 - int(threadIdx.x)) + read_at(own + 3, -2);
  if (threadIdx.x == 0)
    printf("%d\n", cells[0]);
}

int main() {
  start_log();
  int *out = zeroed<int>(100), *next = zeroed<int>(100);
  const int made = __LINE__ - 1;
  overrun<<<GRID>>>(out, 100);
  REPORTS(hipSuccess);
  overrun<<<GRID>>>(out, 103);
  REPORTS(BAD, line(PUT) + ",", line(OVERRUN), "\"count\":3", "\"size\":400", "\"main\"", line(made));
  // The place is not reported again, but the launch still fails.
  overrun<<<GRID>>>(out, 101);
  REPORTS(BAD);

  byte<<<GRID>>>((char *)out, 400);
  FAULT(byte, "out-of-bounds access", "0 bytes after an allocation of device memory", "write of 1 byte");
  before<<<GRID>>>(out, next);
  FAULT(before, "out-of-bounds access", "4 bytes before an allocation", "read of 4 bytes");
  far<<<GRID>>>(out, next - out);
  FAULT(far, "out-of-bounds access", "\"size\":400");
  WANT(first_of(next) == 0);
  vector<<<GRID>>>((float4 *)out, (float *)next);
  FAULT(vector, "misaligned access", "not a multiple of 16");
  variable<<<GRID>>>(10);
  FAULT(variable, "out-of-bounds access", "0 bytes after the variable table");
  Lists own{out, next}, *lists = zeroed<Lists>(1);
  HIP(hipMemcpy(lists, &own, sizeof own, hipMemcpyHostToDevice));
  loaded<<<GRID>>>(lists, 101);
  FAULT(loaded, "out-of-bounds access", "4 bytes after an allocation");

  null<<<GRID>>>(nullptr);
  FAULT(null, "null pointer", "0xc,");
  int on_host = 0;
  host<<<GRID>>>(&on_host);
  FAULT(host, "host or wild pointer", "");
  WANT(on_host == 0);

  shared<<<GRID>>>(out, 8);
  FAULT(shared, "out-of-bounds access", "0 bytes after a __shared__ variable, which has 32 bytes");
  dynamic<<<GRID, 22>>>(out, 5);
  FAULT(dynamic, "out-of-bounds access", "at offset 20 in a __shared__ variable, which has 22 bytes");
  local<<<GRID>>>(out, 4);
  FAULT(local, "out-of-bounds access", "0 bytes after a local variable, which has 16 bytes");
  lent<<<GRID>>>(out, 4);
  REPORTS(BAD, "a local variable", line(CALLEE), thread(1, 5));

  char **blocks = zeroed<char *>(2);
  heap<<<GRID>>>(blocks, 21);
  FAULT(heap, "out-of-bounds access", "0 bytes after a block of the device's heap, which has 21 bytes");
  freed<<<GRID>>>(blocks);
  FAULT(freed, "use after free", "at offset 4 in a freed block");
  twice<<<GRID>>>(blocks);
  FAULT(twice, "invalid free", "freed block");

  moved<<<1, 64>>>(next - 100000, out + 100, 100000);
  REPORTS(hipSuccess);
  WANT(first_of(out + 99) == 2);

  HIP(hipFree(next));
  const int gone = __LINE__ - 1;
  int *after = zeroed<int>(100);
  stale<<<GRID>>>(next);
  FAULT(stale, "use after free", "at offset 8 in a freed allocation", "freed_by", line(gone));
  WANT(first_of(after + 2) == 0);

  int *from_pool;
  HIP(hipMallocAsync(&from_pool, 16, nullptr));
  pooled<<<GRID>>>(from_pool);
  HIP(hipFreeAsync(from_pool, nullptr));
  REPORTS(hipSuccess);
  pooled<<<GRID>>>(from_pool);
  FAULT(pooled, "use after free", "");
}
