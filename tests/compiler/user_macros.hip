// Programs define macros with everyday names before they include HIP's headers, or on the command line.
// They also define those of CUDA's functions that AMD's headers lack.

// FLAGS: -DReal=float -DSize=4 -DType=int -DMask=255 -DKernel=scale -DN=3 -DRank=2 -DBits=8
#include <hip/hip_runtime.h>
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include "../cases/check.h"

inline __device__ __hip_bfloat162 __float2bfloat162_rn(float x) { return {x, -x}; }

__global__ void Kernel(Real *out) { out[threadIdx.x] = float(__float2bfloat162_rn(-N).y) * (Type(threadIdx.x) & Mask); }

int main() {
  Real *out = poisoned<Real>(Size);
  Kernel<<<1, Size>>>(out);
  want_each(out, Size, [](int t) { return N * t; });
}
