// What the headers cannot do right is refused, with the reason.
// FLAGS: -mwavefrontsize64
// ERROR: the mask must have a bit for every lane of the warp
// ERROR: must be trivially copyable
// ERROR: a tile is a power of two, and at most a warp
// ERROR: a texel is read as float or as integers of up to 32 bits
#include <hip/hip_cooperative_groups.h>

struct Counted {
  __device__ Counted() {}
  __device__ Counted(const Counted &) {}
};

__global__ void narrow_mask(int *out) { *out = __ballot_sync(0xffffffff, 1); }
__global__ void class_with_a_copy_constructor() { __shfl(Counted(), 0); }
__global__ void odd_tile() { cooperative_groups::tiled_partition<24>(cooperative_groups::this_thread_block()); }
__global__ void wide_texel(hipTextureObject_t texture, double *out) { *out = tex1Dfetch<double>(texture, 0); }

int main() {}
