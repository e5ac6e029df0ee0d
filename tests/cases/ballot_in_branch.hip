// A vote inside a branch counts the lanes that took it; after the branch the warp is whole again.
// BUILD: optimised
// BUILD: debug -O0 -g
#include "check.h"
__global__ void vote(int *out) {
  unsigned lane = threadIdx.x % 32;
  int inside = lane % 4 == 0 ? __popcll(__ballot(lane < 16)) : -1;
  out[threadIdx.x] = inside * 100 + __popcll(__ballot(1)) * 32 / warpSize;
}
int main() {
  hipDeviceProp_t p;
  HIP(hipGetDeviceProperties(&p, 0));
  int *out = poisoned<int>(128), voters = p.warpSize / 8;
  vote<<<1, 128>>>(out);
  want_each(out, 128, [=](int t) { return (t % 4 == 0 ? voters : -1) * 100 + 32; });
}
