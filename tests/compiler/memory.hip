// Variables with addresses in their initialisers, arguments of every kind and size, dynamic shared memory, and pointers
// whose memory is chosen at run time.
// BUILD: optimised
// FORMS: native portable
// BUILD: debug -O0 -g
#include "../cases/check.h"

struct Link {
  char tag;
  const Link *next;
  const char *name;
} __attribute__((packed));
extern __device__ const Link second;
__device__ const Link first{1, &second, "first"}, second{2, &first, "second"};
extern __device__ int later[];
__device__ int *middle = &later[2];
__device__ int later[4] = {10, 20, 30, 40};
__constant__ float scales[2] = {0.5, 4};
__device__ int count_calls() {
  static int calls = 100;
  return ++calls;
}
__global__ void variables(int *out) {
  const Link *link = &first;
  for (unsigned step = 0; step <= threadIdx.x; step++)
    link = link->next;
  out[threadIdx.x] = link->tag * 1000000 + link->name[1] * 1000 + middle[threadIdx.x] * scales[threadIdx.x];
  if (threadIdx.x == 0)
    out[2] = count_calls();
}

struct Empty {};
struct Mixed {
  char c;
  long long d;
  int *p;
  short s[3];
};
template <int N> struct Bytes {
  unsigned char at[N];
};
template <int N>
__global__ void arguments(bool yes, Empty, char c, Mixed mixed, _Float16 h, __int128 wide, float4 v, Bytes<N> bytes) {
  int t = threadIdx.x;
  bytes.at[t] += 1;
  mixed.p[t] = yes + c + mixed.c + mixed.d + mixed.s[t % 3] + float(h) + int(wide >> 100) + v.w + bytes.at[N - 1 - t] +
               bytes.at[t];
}
template <int N> void check_arguments(int *out) {
  Bytes<N> bytes;
  for (int i = 0; i < N; i++)
    bytes.at[i] = i % 251;
  arguments<<<1, 16>>>(true, {}, -2, {3, 4, out, {5, 6, 7}}, 8, __int128(9) << 100, {0, 0, 0, 10}, bytes);
  want_each(out, 16, [](int t) { return 38 + t % 3 + (N - 1 - t) % 251 + t + 1; });
}

extern __shared__ int dynamic_ints[];
extern __shared__ unsigned char dynamic_bytes[];
__global__ void shared(int *out, int *scratch) {
  __shared__ long long fixed[64];
  int t = threadIdx.x, local[2] = {t, -t};
  dynamic_ints[t] = t;
  dynamic_bytes[4 * t + 1] = 1;
  fixed[t] = 1000 * t;
  scratch[t] = 5;
  __syncthreads();
  int *choices[] = {&dynamic_ints[blockDim.x - 1 - t], &local[t & 1], &scratch[(t + 1) % blockDim.x]};
  out[t] = *choices[t % 3] + fixed[blockDim.x - 1 - t];
}

__global__ void copies(unsigned char *buffers, int stride) {
  unsigned char *own = buffers + threadIdx.x * stride;
  __builtin_memset(own, threadIdx.x, stride);
  for (int i = 0; i < 20; i++)
    own[i] = i;
  __builtin_memmove(own + threadIdx.x % 7, own + 3, threadIdx.x);
}

// Every thread reads the same element of an array of its own.
__global__ void same_element(int *out, const int *which) {
  int own[7] = {-1, -1, -1, -1, -1, -1, -1};
  out[threadIdx.x] = own[*which];
}

int main() {
  int *out = poisoned<int>(64), *scratch = poisoned<int>(64);
  for (int calls : {101, 102}) {
    variables<<<1, 2>>>(out);
    WANT(fetch(out, 3) == (std::vector<int>{2000000 + 'e' * 1000 + 15, 1000000 + 'i' * 1000 + 160, calls}));
  }

  check_arguments<40>(out);
  check_arguments<9000>(out);

  for (int n : {64, 33}) {
    shared<<<1, n, n * sizeof(int)>>>(out, scratch);
    want_each(out, n, [=](int t) {
      int choices[] = {256 + n - 1 - t, t & 1 ? -t : t, 5};
      return choices[t % 3] + 1000 * (n - 1 - t);
    });
  }

  const int which = 5;
  HIP(hipMemcpy(scratch, &which, sizeof which, hipMemcpyHostToDevice));
  same_element<<<1, 64>>>(out, scratch);
  want_each(out, 64, [](int) { return -1; });

  const int stride = 41;
  auto *buffers = poisoned<unsigned char>(32 * stride);
  copies<<<1, 32>>>(buffers, stride);
  want_each(buffers, 32 * stride, [](int i) {
    int t = i / stride, at = i % stride, from = at >= t % 7 && at < t % 7 + t ? at - t % 7 + 3 : at;
    return from < 20 ? from : t;
  });
}
