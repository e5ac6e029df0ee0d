// What the entry points call. Each stands for a routine of api/functions.txt in every precision and form.
#pragma once

#include "arguments.h"
#include <new>

namespace blas {

using Operation = hipblasOperation_t;
using Fill = hipblasFillMode_t;
using Diagonal = hipblasDiagType_t;
using Side = hipblasSideMode_t;

template <class... Parameters>
hipblasStatus_t run(void (*routine)(Call &, Parameters...), hipblasHandle_t handle, Index count,
                    std::type_identity_t<Parameters>... arguments) {
  if (!handle)
    return HIPBLAS_STATUS_NOT_INITIALIZED;
  try {
    Call call(*static_cast<Handle *>(handle), count);
    routine(call, arguments...);
    return HIPBLAS_STATUS_SUCCESS;
  } catch (hipblasStatus_t status) {
    return status;
  } catch (const std::bad_alloc &) {
    return HIPBLAS_STATUS_ALLOC_FAILED;
  }
}

void measure(Call &call, Index n, Array x, Pointer result, Reduction reduction);
void dot(Call &call, Index n, Array x, Array y, Pointer result, bool conjugates);
void axpy(Call &call, Index n, Pointer alpha, Array x, Array y);
void copy(Call &call, Index n, Array x, Array y);
void swap(Call &call, Index n, Array x, Array y);
void scal(Call &call, Index n, Pointer alpha, Array x);
void rot(Call &call, Index n, Array x, Array y, Pointer c, Pointer s);
void rotg(Call &call, Array a, Array b, Array c, Array s);
void rotm(Call &call, Index n, Array x, Array y, Array parameters);
void rotmg(Call &call, Array d1, Array d2, Array x1, Array y1, Array parameters);

void gemv(Call &call, Operation trans, Index m, Index n, Pointer alpha, Array a, Array x, Pointer beta, Array y);
void gbmv(Call &call, Operation trans, Index m, Index n, Index kl, Index ku, Pointer alpha, Array a, Array x,
          Pointer beta, Array y);
void symv(Call &call, Fill uplo, Index n, Pointer alpha, Array a, Array x, Pointer beta, Array y, Symmetry symmetry);
void sbmv(Call &call, Fill uplo, Index n, Index k, Pointer alpha, Array a, Array x, Pointer beta, Array y,
          Symmetry symmetry);
void trmv(Call &call, Fill uplo, Operation trans, Diagonal diag, Index n, Array a, Array x, bool solves);
void tbmv(Call &call, Fill uplo, Operation trans, Diagonal diag, Index n, Index k, Array a, Array x, bool solves);
void ger(Call &call, Index m, Index n, Pointer alpha, Array x, Array y, Array a, bool conjugates);
void syr(Call &call, Fill uplo, Index n, Pointer alpha, Array x, Array a, Symmetry symmetry);
void syr2(Call &call, Fill uplo, Index n, Pointer alpha, Array x, Array y, Array a, Symmetry symmetry);

void gemm(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Index k, Pointer alpha, Array a, Array b,
          Pointer beta, Array c);
void symm(Call &call, Side side, Fill uplo, Index m, Index n, Pointer alpha, Array a, Array b, Pointer beta, Array c,
          Symmetry symmetry);
void syrkx(Call &call, Fill uplo, Operation trans, Index n, Index k, Pointer alpha, Array a, Array b, Pointer beta,
           Array c, Symmetry symmetry, bool adds_mirror);
void syrk(Call &call, Fill uplo, Operation trans, Index n, Index k, Pointer alpha, Array a, Pointer beta, Array c,
          Symmetry symmetry);
void trmm(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
          Array b, Array c);
void trsm(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
          Array b);
void trtri(Call &call, Fill uplo, Diagonal diag, Index n, Array a, Array inverse);
void geam(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Pointer alpha, Array a, Pointer beta,
          Array b, Array c);
void dgmm(Call &call, Side side, Index m, Index n, Array a, Array x, Array c);

void gemm_ex(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Index k, Pointer alpha, Array a,
             Array b, Pointer beta, Array c, hipblasComputeType_t compute, hipblasGemmAlgo_t algorithm,
             hipblasGemmFlags_t);
void trsm_ex(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
             Array b, const void *, int, Index, hipDataType type);
void axpy_ex(Call &call, Index n, Pointer alpha, Array x, Array y, hipDataType execution);
void scal_ex(Call &call, Index n, Pointer alpha, Array x, hipDataType execution);
void dot_ex(Call &call, Index n, Array x, Array y, Pointer result, hipDataType execution, bool conjugates);
void nrm2_ex(Call &call, Index n, Array x, Pointer result, hipDataType execution);
void rot_ex(Call &call, Index n, Array x, Array y, Pointer c, Pointer s, hipDataType execution);

void getrf(Call &call, Index n, Array a, int *pivots, Index stride, int *device_info);
void getrs(Call &call, Operation trans, Index n, Index columns, Array a, const int *pivots, Index stride, Array b,
           int *info);
void getri(Call &call, Index n, Array a, int *pivots, Array c, int *device_info);
void geqrf(Call &call, Index m, Index n, Array a, Array scales, int *info);
void gels(Call &call, Operation trans, Index m, Index n, Index columns, Array a, Array b, int *info, int *device_info);

} // namespace blas
