// C++ forms of the runtime's calls, which take typed pointers, variables and kernels as they are.
#pragma once

#ifndef __HIP_DISABLE_CPP_FUNCTIONS__
template <typename T> inline hipError_t hipMalloc(T **pointer, size_t size) {
  return hipMalloc((void **)pointer, size);
}

template <typename T> inline hipError_t hipMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
  return hipMallocPitch((void **)pointer, pitch, width, height);
}

template <typename T> inline hipError_t hipHostMalloc(T **pointer, size_t size, unsigned flags = hipHostMallocDefault) {
  return hipHostMalloc((void **)pointer, size, flags);
}

template <typename T> inline hipError_t hipHostAlloc(T **pointer, size_t size, unsigned flags = hipHostAllocDefault) {
  return hipHostAlloc((void **)pointer, size, flags);
}

template <typename T>
inline hipError_t hipMallocManaged(T **pointer, size_t size, unsigned flags = hipMemAttachGlobal) {
  return hipMallocManaged((void **)pointer, size, flags);
}
#endif

template <typename T> inline hipError_t hipMallocAsync(T **pointer, size_t size, hipStream_t stream) {
  return hipMallocAsync((void **)pointer, size, stream);
}

template <typename T>
inline hipError_t hipMallocAsync(T **pointer, size_t size, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <typename T>
inline hipError_t hipMallocFromPoolAsync(T **pointer, size_t size, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <typename T> inline hipError_t hipGetSymbolAddress(void **address, const T &variable) {
  return hipGetSymbolAddress(address, (const void *)&variable);
}

template <typename T> inline hipError_t hipGetSymbolSize(size_t *size, const T &variable) {
  return hipGetSymbolSize(size, (const void *)&variable);
}

template <typename T>
inline hipError_t hipMemcpyToSymbol(const T &variable, const void *src, size_t size, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void *)&variable, src, size, offset, kind);
}

template <typename T>
inline hipError_t hipMemcpyToSymbolAsync(const T &variable, const void *src, size_t size, size_t offset,
                                         hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return hipMemcpyToSymbolAsync((const void *)&variable, src, size, offset, kind, stream);
}

template <typename T>
inline hipError_t hipMemcpyFromSymbol(void *dst, const T &variable, size_t size, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(dst, (const void *)&variable, size, offset, kind);
}

template <typename T>
inline hipError_t hipMemcpyFromSymbolAsync(void *dst, const T &variable, size_t size, size_t offset, hipMemcpyKind kind,
                                           hipStream_t stream = nullptr) {
  return hipMemcpyFromSymbolAsync(dst, (const void *)&variable, size, offset, kind, stream);
}

template <typename _Kernel>
inline hipError_t hipLaunchCooperativeKernel(_Kernel kernel, dim3 grid, dim3 block, void **arguments,
                                             unsigned sharedBytes, hipStream_t stream) {
  return hipLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}

namespace __rosehip {
// The runtime copies bytes, so each argument must first become the type that the kernel declares.
template <typename... _Parameters> struct Launch {
  template <typename _Start> static hipError_t with(_Start start, _Parameters... arguments) {
    void *addresses[] = {const_cast<void *>(static_cast<const void *>(__builtin_addressof(arguments)))..., nullptr};
    return start(addresses);
  }
};

template <typename... _Parameters> Launch<_Parameters...> launchOf(void (*)(_Parameters...));
} // namespace __rosehip

template <typename... _Parameters, typename... _Arguments>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t *config, void (*kernel)(_Parameters...),
                                    _Arguments &&...arguments) {
  auto start = [=](void **addresses) { return hipLaunchKernelExC(config, (const void *)kernel, addresses); };
  return __rosehip::Launch<_Parameters...>::with(start, static_cast<_Arguments &&>(arguments)...);
}

template <typename _Kernel>
inline hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, _Kernel kernel, int blocks,
                                                           int blockSize) {
  return hipOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void *)kernel, blocks, blockSize);
}

template <typename _Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, _Kernel kernel, int blockSize,
                                                               size_t sharedBytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockSize, sharedBytes);
}

template <typename _Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, _Kernel kernel, int blockSize,
                                                                        size_t sharedBytes, unsigned flags) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel, blockSize, sharedBytes,
                                                               flags);
}

template <typename _Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, _Kernel kernel,
                                                    size_t sharedBytes = 0, int limit = 0) {
  return hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, (const void *)kernel, sharedBytes, limit);
}

template <typename _Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize, _Kernel kernel,
                                                             size_t sharedBytes = 0, int limit = 0, unsigned = 0) {
  return hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, (const void *)kernel, sharedBytes, limit);
}

// Chooses the block size that keeps the most threads resident, where `sharedBytes(size)` is what a block needs.
template <typename _SharedBytes, typename _Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *gridSize, int *blockSize, _Kernel kernel,
                                                                         _SharedBytes sharedBytes, int limit = 0,
                                                                         unsigned flags = 0) {
  const void *function = (const void *)kernel;
  if (!gridSize || !blockSize || !function)
    return hipErrorInvalidValue;
  int device = 0, largest = 0;
  hipDeviceProp_t properties;
  hipError_t result = hipOccupancyMaxPotentialBlockSize(gridSize, &largest, function, 0, limit);
  if (result != hipSuccess || (result = hipGetDevice(&device)) != hipSuccess ||
      (result = hipGetDeviceProperties(&properties, device)) != hipSuccess)
    return result;
  *gridSize = *blockSize = 0;
  for (int size = largest, most = 0; size > 0; size = (size - 1) / properties.warpSize * properties.warpSize) {
    int blocks = 0;
    result = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, function, size, sharedBytes(size), flags);
    if (result != hipSuccess)
      return result;
    if (blocks * size > most) {
      most = blocks * size;
      *gridSize = blocks * properties.multiProcessorCount;
      *blockSize = size;
    }
  }
  return hipSuccess;
}

template <typename _SharedBytes, typename _Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int *gridSize, int *blockSize, _Kernel kernel,
                                                                _SharedBytes sharedBytes, int limit = 0) {
  return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel, sharedBytes, limit);
}
