// Functions that are really called give what inlined ones would.
// FORMS: portable
// STDOUT: thread 37 saw 111
#include "../cases/check.h"
#include <cassert>
#include <cstdarg>

#define CALLED __host__ __device__ __noinline__
constexpr int THREADS = 96;

struct Wide {
  long long numbers[9];
  bool is_odd;
  short small;
};

// It changes its own copy, and returns through memory.
CALLED Wide turned(Wide wide, int by) {
  for (int i = 0; i < by % 4; i++)
    wide.numbers[(by + i) % 9] += i + wide.small;
  wide.is_odd = by & 1;
  return wide;
}

CALLED unsigned mix(unsigned a, unsigned b) { return a * 31 + (b ^ a >> 3); }

// Lanes return at different times, and it gives `mix` other shapes than the kernel does.
CALLED bool reaches_one(unsigned n, int limit, unsigned *digest) {
  unsigned seen[16] = {};
  for (int step = 0; step < limit; step++) {
    if (n == 1)
      return true;
    *digest = mix(seen[n % 16] += n, *digest);
    n = n % 2 ? 3 * n + 1 : n / 2;
  }
  return false;
}

CALLED float2 rotated(float2 point, bool back) { return back ? float2{point.y, -point.x} : float2{-point.y, point.x}; }

__host__ __device__ unsigned work(int thread, int limit) {
  unsigned digest = mix(limit, thread);
  Wide wide{{1, 2, 3, 4, 5, 6, 7, 8, 9}, false, short(thread)};
  if (thread % 3 && reaches_one(thread + 1, limit, &digest))
    digest += 1000;
  Wide other = turned(wide, thread);
  for (int i = 0; i < 9; i++)
    digest += other.numbers[i] * 7 + wide.numbers[i] + other.is_odd;
  return digest + int(rotated({float(thread), 2}, thread % 5 == 0).y);
}

__global__ void values(unsigned *out, int limit) { out[threadIdx.x] = work(threadIdx.x, limit); }

__device__ int calls;

__device__ __noinline__ int where() {
  atomicAdd(&calls, 1);
  return (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ __noinline__ void put(int *out, int value) {
  out[where()] = value;
  if (value == 111)
    printf("thread %d saw %d\n", where(), value);
}

__global__ void indices(int *out) { put(out, 3 * where()); }

__device__ __noinline__ int peek(const int *cells, int at) { return cells[at]; }

__global__ void reads_shared(int *out) {
  __shared__ int cells[THREADS];
  cells[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = peek(cells, THREADS - 1 - threadIdx.x);
}

// The lanes of a warp are in step here too.
__device__ __noinline__ int swap(int *cells, int own) {
  cells[own] = 5 * own;
  return cells[own ^ 17];
}

__global__ void in_step(int *out) {
  __shared__ int cells[THREADS];
  out[threadIdx.x] = swap(cells, threadIdx.x);
}

__device__ __noinline__ int checked(int value, int limit) {
  assert(value < limit);
  return value + 1;
}

__device__ __noinline__ int checked_twice(int value, int limit) { return checked(checked(value, limit), limit); }

__global__ void asserts(int *out, int limit) { out[threadIdx.x] = checked_twice(threadIdx.x, limit); }

__device__ int sum_list(const char *kinds, va_list list) {
  int sum = 0;
  for (; *kinds; kinds++)
    sum += *kinds == 'i' ? va_arg(list, int) : *kinds == 'd' ? int(va_arg(list, double)) : *va_arg(list, int *);
  return sum;
}

__device__ __noinline__ int sum_twice(const char *kinds, ...) {
  va_list list, copy;
  va_start(list, kinds);
  va_copy(copy, list);
  int sum = sum_list(kinds, list) + sum_list(kinds, copy);
  va_end(copy), va_end(list);
  return sum;
}

__global__ void variable_arguments(int *out) {
  int own = threadIdx.x;
  out[own] = own % 3 ? sum_twice("idp", 'a', 2.5f, &own) : sum_twice("");
}

int main() {
  auto digests = poisoned<unsigned>(THREADS);
  values<<<1, THREADS - 3>>>(digests, 25);
  want_each(digests, THREADS - 3, [](int i) { return work(i, 25); });

  auto out = poisoned<int>(THREADS);
  indices<<<2, dim3(THREADS / 8, 4)>>>(out);
  want_each(out, THREADS, [](int i) { return 3 * i; });
  int count;
  HIP(hipMemcpyFromSymbol(&count, HIP_SYMBOL(calls), sizeof count));
  WANT(count == 2 * THREADS + 1);

  variable_arguments<<<1, THREADS>>>(out);
  want_each(out, THREADS, [](int i) { return i % 3 ? 2 * (99 + i) : 0; });

  reads_shared<<<1, THREADS>>>(out);
  want_each(out, THREADS, [](int i) { return THREADS - 1 - i; });
  in_step<<<1, THREADS>>>(out);
  want_each(out, THREADS, [](int i) { return 5 * (i ^ 17); });

  asserts<<<1, THREADS>>>(out, THREADS + 1);
  want_each(out, THREADS, [](int i) { return i + 2; });
  asserts<<<1, THREADS>>>(out, THREADS);
  WANT(hipDeviceSynchronize() == hipErrorAssert);
}
