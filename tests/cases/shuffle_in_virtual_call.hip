// Two virtual functions of one signature are no recursion, so the inner one may shuffle.
#include <new>
#include "check.h"
struct Inner {
  __device__ virtual float pair(float x) { return x + __shfl_xor(x, 1); }
};
struct Outer {
  Inner *inner;
  __device__ virtual float twice(float x) { return 2 * inner->pair(x); }
};
__global__ void make(Inner *i, Outer *o) {
  new (i) Inner;
  new (o) Outer;
  o->inner = i;
}
__global__ void use(Outer *o, float *v) { v[threadIdx.x] = o->twice(threadIdx.x); }
int main() {
  Inner *i = poisoned<Inner>(1);
  Outer *o = poisoned<Outer>(1);
  float *v = poisoned<float>(32);
  make<<<1, 1>>>(i, o);
  use<<<1, 32>>>(o, v);
  want_each(v, 32, [](int t) { return 2 * (t + (t ^ 1)); });
}
