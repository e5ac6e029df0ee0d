// A CUDA program as its users write them, leaning on the header that nvcc includes unasked.
#include <cuda_fp16.h>

#if !defined(__CUDACC__)
#error "CUDA sources test for this"
#endif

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
  for (int step = 16; step; step /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, step);
  if (threadIdx.x == 0)
    *out = sum + side();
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
  sum_lanes<<<1, 32, 0, stream>>>(device);
  cudaMemcpyAsync(host, device, sizeof *host, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  printf("sum %d\n", *host + side());
  cudaFreeHost(host);
  return cudaGetLastError() != cudaSuccess || processors != properties.multiProcessorCount;
}
