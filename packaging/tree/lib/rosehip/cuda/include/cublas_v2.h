/* cuBLAS, as other names for hipBLAS. Its enums have hipBLAS's values. */
#pragma once

/* NVIDIA's helper_cuda.h tests for this. */
#define CUBLAS_API_H_

#define HIPBLAS_USE_HIP_HALF
#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#include <hipblas/hipblas.h>

#include "rosehip_cublas_names.h"

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VERSION 120000
#define CUBLAS_GEMM_DFALT HIPBLAS_GEMM_DEFAULT
#define CUBLAS_GEMM_DEFAULT_TENSOR_OP HIPBLAS_GEMM_DEFAULT
#define CUBLAS_OP_HERMITAN HIPBLAS_OP_C
#define CUBLAS_STATUS_LICENSE_ERROR HIPBLAS_STATUS_UNKNOWN
#define cublasGetStatusName hipblasStatusToString
#define cublasGetStatusString hipblasStatusToString

#ifdef __cplusplus
/* Before version 11, the type of arithmetic was named as a type of data. cuBLAS still takes that. */
template <class T> struct __rosehip_parameter {
  typedef T type;
};
template <> struct __rosehip_parameter<hipblasComputeType_t> {
  struct type {
    hipblasComputeType_t __value;
    type(hipblasComputeType_t __given) : __value(__given) {}
    type(hipDataType __given)
        : __value(__given == HIP_R_16F                           ? HIPBLAS_COMPUTE_16F
                  : __given == HIP_R_32I                         ? HIPBLAS_COMPUTE_32I
                  : __given == HIP_R_64F || __given == HIP_C_64F ? HIPBLAS_COMPUTE_64F
                                                                 : HIPBLAS_COMPUTE_32F) {}
    operator hipblasComputeType_t() const { return __value; }
  };
};

template <class... T> struct __rosehip_gemm {
  hipblasStatus_t (*__function)(T...);
  hipblasStatus_t operator()(typename __rosehip_parameter<T>::type... __given) const { return __function(__given...); }
};
template <class... T> __rosehip_gemm<T...> __rosehip_lenient(hipblasStatus_t (*__function)(T...)) {
  return {__function};
}

#undef cublasGemmEx
#undef cublasGemmBatchedEx
#undef cublasGemmStridedBatchedEx
#define cublasGemmEx __rosehip_lenient(hipblasGemmEx)
#define cublasGemmBatchedEx __rosehip_lenient(hipblasGemmBatchedEx)
#define cublasGemmStridedBatchedEx __rosehip_lenient(hipblasGemmStridedBatchedEx)
#endif
