/* CUDA's runtime API, as other names for HIP's. */
#pragma once

/* Programs test for NVIDIA's include guards. */
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include "rosehip_cuda_names.h"

#define CUDART_VERSION 12000
#define CUDART_CB

/* Names that differ by more than their prefix. */
#define cudaDeviceProp hipDeviceProp_t
#define cudaDeviceAttr hipDeviceAttribute_t
#define cudaError hipError_t
#define cudaPointerAttributes hipPointerAttribute_t
#define cudaFuncCache hipFuncCache_t
#define cudaDevAttrGlobalMemoryBusWidth hipDeviceAttributeMemoryBusWidth
#define cudaDevAttrGpuOverlap hipDeviceAttributeDeviceOverlap
#define cudaDevAttrMaxBlocksPerMultiprocessor hipDeviceAttributeMaxBlocksPerMultiProcessor
#define cudaDevAttrMaxSharedMemoryPerBlockOptin hipDeviceAttributeSharedMemPerBlockOptin
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount
#define cudaDeviceBlockingSync hipDeviceScheduleBlockingSync
#define cudaDataType_t hipDataType
#define cudaLimit hipLimit_t
#define cudaErrorCudartUnloading hipErrorDeinitialized
#define cudaErrorLaunchTimeout hipErrorLaunchTimeOut
#define cudaErrorNoKernelImageForDevice hipErrorNoBinaryForGpu
#define cudaErrorSymbolNotFound hipErrorNotFound
#define cudaUUID_t hipUUID
#define CUDA_IPC_HANDLE_SIZE HIP_IPC_HANDLE_SIZE

#define __device_builtin__
#define __builtin_align__(bytes) __align__(bytes)
#define __grid_constant__
#define CUDARTAPI
#define cudaThreadExit hipDeviceReset
#define cudaThreadSynchronize hipDeviceSynchronize

/* HIP's functions of these names are deprecated, and lack CUDA's overloads. */
#undef cudaFreeHost
#define cudaFreeHost hipHostFree
#ifdef __cplusplus
#undef cudaMallocHost
#define cudaMallocHost hipHostMalloc

template <class T> inline hipError_t hipHostGetDevicePointer(T **device, void *host, unsigned flags) {
  return hipHostGetDevicePointer((void **)device, host, flags);
}
#endif
