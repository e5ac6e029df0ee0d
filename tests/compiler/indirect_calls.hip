// Calls through pointers and vtables that only look like recursion may hold barriers and warp operations.
// STDERR: calls through pointers nest too deep
// BUILD: plain
// BUILD: debug -g -O0
#include "../cases/check.h"
#include <new>

struct Stage {
  __device__ virtual int run(int x) = 0;
};
struct Swap : Stage {
  __device__ int run(int x) override { return __shfl_xor(x, 1); }
};
// By its type, this may wrap itself.
struct Plus : Stage {
  Stage *inner;
  __device__ explicit Plus(Stage *inner) : inner(inner) {}
  __device__ int run(int x) override { return inner->run(x) + 100; }
};

// Each of these calls only the next, though all have one signature. The last is reached through a thunk.
template <int N> struct Link {
  Link<N - 1> *next;
  __device__ virtual long first(int x) { return second(x) + 1; }
  __device__ virtual long second(int x) { return next->first(x) + 1; }
};
template <> struct Link<0> {
  __device__ virtual long first(int x) = 0;
};
struct Padding {
  __device__ virtual ~Padding() {}
};
struct End : Padding, Link<0> {
  __device__ long first(int x) override { return __shfl(x, 3); }
};

template <int N> __device__ Link<N> *chain(char *memory) {
  if constexpr (N == 0) {
    return new (memory) End;
  } else {
    auto *link = new (memory) Link<N>;
    link->next = chain<N - 1>(memory + 32);
    return link;
  }
}

using Step = int (*)(int, const void *);
__device__ int reversed(int x, const void *) {
  __shared__ int cells[32];
  cells[threadIdx.x] = x;
  __syncthreads();
  return cells[31 - threadIdx.x];
}
__device__ int doubled(int x, const void *rest) { return 2 * (*(const Step *)rest)(x, (const Step *)rest + 1); }
__device__ int negated(int x, const void *rest) { return -(*(const Step *)rest)(x, (const Step *)rest + 1); }

struct Objects {
  Stage *stages[20];
  Link<1> *links;
  Step steps[3];
  char memory[1024];
};

__global__ void make(Objects *all) {
  all->stages[0] = new (all->memory) Swap;
  for (int at = 1; at < 20; at++)
    all->stages[at] = new (all->memory + 16 * at) Plus(all->stages[at - 1]);
  all->links = chain<1>(all->memory + 512);
  all->steps[0] = doubled, all->steps[1] = negated, all->steps[2] = reversed;
}
__global__ void wrapped(Objects *all, int depth, int *out) { out[threadIdx.x] = all->stages[depth]->run(threadIdx.x); }
__global__ void linked(Objects *all, int *out) { out[threadIdx.x] = all->links->first(threadIdx.x); }
__global__ void stepped(Objects *all, int *out) { out[threadIdx.x] = all->steps[0](threadIdx.x, all->steps + 1); }

int main() {
  Objects *all = poisoned<Objects>(1);
  int *out = poisoned<int>(32);
  make<<<1, 1>>>(all);
  for (int depth : {0, 1, 3}) {
    wrapped<<<1, 32>>>(all, depth, out);
    want_each(out, 32, [=](int t) { return (t ^ 1) + 100 * depth; });
  }
  linked<<<1, 32>>>(all, out);
  want_each(out, 32, [](int) { return 3 + 2; });
  stepped<<<1, 32>>>(all, out);
  want_each(out, 32, [](int t) { return -2 * (31 - t); });
  wrapped<<<1, 32>>>(all, 19, out);
  WANT(hipDeviceSynchronize() == hipErrorLaunchFailure);
}
