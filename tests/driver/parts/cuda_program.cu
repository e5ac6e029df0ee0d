// A CUDA program as its users write them, leaning on the header that nvcc includes unasked.
#include <cooperative_groups/reduce.h>
#include <cuComplex.h>
#include <cuda_fp16.h>
#include <math_constants.h>

#if !defined(__CUDACC__)
#error "CUDA sources test for this"
#endif

namespace cg = cooperative_groups;

__device__ int weight();

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1000;
#else
  return 0;
#endif
}

__global__ void sum_lanes(int *out) {
  int sum = int(__half2float(__float2half(float(threadIdx.x)))) * weight();
  for (int step = 16; step >= 8; step /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, step);
  sum = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), sum, cg::plus<int>());
  if (threadIdx.x >= 5)
    return;
  int last = cg::reduce(cg::coalesced_threads(), int(threadIdx.x), cg::greater<int>());
  if (threadIdx.x == 1 && cuCabsf(make_cuFloatComplex(3, last)) == 5 && CUDART_ONE_F == 1)
    __stcs(out, __dp4a(0x01ff0000, 0x03030000 + last, sum) + side());
}

int main() {
  cudaDeviceProp properties;
  cudaStream_t stream;
  int *device, *host, processors;
  cudaGetDeviceProperties(&properties, 0);
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMalloc(&device, sizeof *device);
  cudaMallocHost(&host, sizeof *host);
  cudaFuncSetAttribute(sum_lanes, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024);
  sum_lanes<<<1, 32, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, sizeof *host, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  printf("sum %d\n", *host + side());
  cudaFreeHost(host);
  return cudaGetLastError() != cudaSuccess || processors != properties.multiProcessorCount;
}
