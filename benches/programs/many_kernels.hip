// KERNELS different kernels, each with a guard, a loop and barriers, for how the build grows with their number.
#include <hip/hip_runtime.h>
#include <utility>

template <int SALT> __global__ void salted_sum(unsigned *sums, const unsigned *in, int n) {
  __shared__ unsigned partial[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] * (2 * SALT + 3) ^ SALT : 0;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (t < stride)
      partial[t] += partial[t + stride];
  }
  if (t == 0)
    sums[blockIdx.x] = partial[0];
}

template <int... SALTS> const void *choose(int index, std::integer_sequence<int, SALTS...>) {
  const void *kernels[] = {reinterpret_cast<const void *>(salted_sum<SALTS>)...};
  return kernels[index];
}

const void *kernel(int index) { return choose(index, std::make_integer_sequence<int, KERNELS>()); }
