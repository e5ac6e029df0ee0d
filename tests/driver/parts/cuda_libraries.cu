// cuRAND's numbers go through cuFFT and cuBLAS, and Parseval's theorem holds.
#include "../../cases/check.h"
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

int main() {
  const int n = 1000;
  float *signal = poisoned<float>(2 * n), *square = poisoned<float>(1), one = 1, zero = 0, before, after;
  curandGenerator_t generator;
  WANT(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10) == CURAND_STATUS_SUCCESS);
  WANT(curandGenerateNormal(generator, signal, 2 * n, 0, 1) == CURAND_STATUS_SUCCESS);

  cublasHandle_t handle;
  WANT(cublasCreate_v2(&handle) == CUBLAS_STATUS_SUCCESS);
  WANT(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2 * n, &one, signal, CUDA_R_32F, 2 * n, signal, CUDA_R_32F,
                    2 * n, &zero, square, CUDA_R_32F, 1, CUDA_R_32F,
                    CUBLAS_GEMM_DEFAULT_TENSOR_OP) == CUBLAS_STATUS_SUCCESS);
  before = fetch(square, 1)[0];
  WANT(fabsf(before / (2 * n) - 1) < 0.15f);

  cufftHandle plan;
  auto *pairs = reinterpret_cast<cufftComplex *>(signal);
  WANT(cufftPlan1d(&plan, n, CUFFT_C2C, 1) == CUFFT_SUCCESS &&
       cufftExecC2C(plan, pairs, pairs, CUFFT_INVERSE) == CUFFT_SUCCESS);
  WANT(cublasScnrm2(handle, n, pairs, 1, &after) == CUBLAS_STATUS_SUCCESS);
  WANT(fabsf(after * after / (n * before) - 1) < 1e-5f);
}
