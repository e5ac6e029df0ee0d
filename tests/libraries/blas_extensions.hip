// What hipBLAS has beyond netlib's routines, on small whole numbers so that results are exact; and its bad arguments.
// FLAGS: -lhipblas
#include "../cases/check.h"
#include <complex>
#include <hipblas/hipblas.h>

#define BLAS(call) WANT((call) == HIPBLAS_STATUS_SUCCESS)
constexpr auto N = HIPBLAS_OP_N, T = HIPBLAS_OP_T;
hipblasHandle_t handle;

template <class E, class F> E *made(int count, F value) {
  std::vector<E> values;
  for (int at = 0; at < count; at++)
    values.push_back(E(value(at)));
  E *device = poisoned<E>(count);
  BLAS(hipblasSetVector(count, sizeof(E), values.data(), 1, device, 1));
  return device;
}

int small(int at) { return at * at % 7 % 3 - 1; }

template <class In, class Out, class Scalar>
void mixed_product(hipDataType in, hipDataType out, hipblasComputeType_t compute) {
  for (int n : {1, 67}) {
    const int m = 70, k = 61;
    In *a = made<In>(2 * m * k, small), *b = made<In>(k * n, small);
    Out *c = made<Out>(2 * m * n, small);
    Scalar alpha = 2, beta = -1;
    BLAS(hipblasGemmStridedBatchedEx(handle, T, N, m, n, k, &alpha, a, in, k, m * k, b, in, k, 0, &beta, c, out, m,
                                     m * n, 2, compute, HIPBLAS_GEMM_DEFAULT));
    want_each(c, 2 * m * n, [&](int at) {
      int sum = 0;
      for (int step = 0; step < k; step++)
        sum += small(at / (m * n) * m * k + at % m * k + step) * small(at / m % n * k + step);
      return 2 * sum - small(at);
    });
  }
}

void half_vectors() {
  auto *x = made<_Float16>(5000, [](int) { return 1; }), *y = made<_Float16>(5000, [](int) { return 2; });
  float three = 3, sum;
  BLAS(hipblasAxpyEx(handle, 5000, &three, HIP_R_32F, x, HIP_R_16F, 1, y, HIP_R_16F, 1, HIP_R_32F));
  // A sum of halves would stop growing long before this.
  BLAS(hipblasDotEx(handle, 5000, x, HIP_R_16F, 1, y, HIP_R_16F, 1, &sum, HIP_R_32F, HIP_R_32F));
  WANT(sum == 25000);
}

void extras() {
  float one = 1, two = 2, *a = made<float>(6, [](int at) { return at + 1; }), *c = poisoned<float>(6);
  BLAS(hipblasSgeam(handle, T, N, 3, 2, &two, a, 2, &one, a, 3, c, 3));
  want_each(c, 6, [](int at) { return 2 * (at % 3 * 2 + at / 3 + 1) + at + 1; });
  BLAS(hipblasSdgmm(handle, HIPBLAS_SIDE_RIGHT, 2, 3, a, 2, a, -2, c, 2));
  want_each(c, 6, [](int at) { return (at + 1) * (5 - at / 2 * 2); });
  BLAS(hipblasStrtri(handle, HIPBLAS_FILL_MODE_UPPER, HIPBLAS_DIAG_NON_UNIT, 2, a, 2, c, 2));
  WANT(fetch(c, 4) == (std::vector<float>{1, 0, -.75f, .25f}));

  int places[2];
  BLAS(hipblasIsaminStridedBatched(handle, 3, c, 1, 1, 2, places));
  WANT(places[0] == 2 && places[1] == 1);
  // With a step of zero, every update goes to one element.
  BLAS(hipblasSaxpy(handle, 6, &one, a, 1, c, 0));
  WANT(fetch(c, 1)[0] == 22);
}

// Each system is made from its solution. The second matrix of the batch is singular.
void systems() {
  using C = std::complex<float>;
  const int n = 41, rows = n + 5;
  auto entry = [](int i, int j) { return C(small(3 * i + 5 * j) + 50 * (i == (j + 7) % n), small(i + j * j)); };
  auto matrices = [&] {
    return (hipComplex *)made<C>(2 * rows * n,
                                 [&](int at) { return at / rows == n + 2 ? 0 : entry(at % rows, at / rows % n); });
  };
  auto side = [&](bool is_adjoint) {
    return (hipComplex *)made<C>(rows, [&](int i) {
      C sum = 0;
      for (int j = 0; j < n; j++)
        sum += (is_adjoint ? conj(entry(j, i)) : entry(i, j)) * C(j, 1);
      return sum;
    });
  };
  auto want_solution = [&](hipComplex *x) {
    auto got = fetch((C *)x, n);
    for (int j = 0; j < n; j++)
      WANT(abs(got[j] - C(j, 1)) < 1e-3f);
  };

  int info, *pivots = poisoned<int>(2 * n), *singular = poisoned<int>(2);
  hipComplex *a = matrices(), *b, *inverse = poisoned<hipComplex>(n * n), one(1, 0), zero(0, 0);
  BLAS(hipblasCgetrfStridedBatched(handle, n, a, rows, rows * n, pivots, n, singular, 2));
  WANT(fetch(singular, 2) == (std::vector<int>{0, 3}) && fetch(pivots, 1)[0] == 8);
  for (auto operation : {N, HIPBLAS_OP_C}) {
    BLAS(hipblasCgetrs(handle, operation, n, 1, a, rows, pivots, b = side(operation != N), rows, &info));
    want_solution(b);
  }
  auto list = [](hipComplex *only) { return made<hipComplex *>(1, [=](int) { return only; }); };
  BLAS(hipblasCgetriBatched(handle, n, list(a), rows, pivots, list(inverse), n, singular, 1));
  BLAS(hipblasCgemv(handle, N, n, n, &one, inverse, n, side(false), 1, &zero, b, 1));
  want_solution(b);
  BLAS(hipblasCgels(handle, N, rows, n, 1, matrices(), rows, b = side(false), rows, &info, singular));
  want_solution(b);

  // The column (3, 4) is reflected to (-5, 0).
  float *column = made<float>(3, [](int at) { return 3 + at; });
  BLAS(hipblasSgeqrf(handle, 2, 1, column, 2, column + 2, &info));
  WANT(fetch(column, 3) == (std::vector<float>{-5, .5f, 1.6f}) && info == 0);
}

void bad_arguments() {
  float one = 1, zero = 0, *a = made<float>(4, small), *c = made<float>(4, small);
  auto gemm = [&](hipblasHandle_t own, hipblasOperation_t operation, int m, float *alpha, float *first, int lda) {
    return hipblasSgemm(own, operation, N, m, 2, 2, alpha, first, lda, a, 2, &zero, c, 2);
  };
  WANT(gemm(nullptr, N, 2, &one, a, 2) == HIPBLAS_STATUS_NOT_INITIALIZED);
  WANT(gemm(handle, hipblasOperation_t(0), 2, &one, a, 2) == HIPBLAS_STATUS_INVALID_ENUM);
  for (auto status :
       {gemm(handle, N, -1, &one, a, 2), gemm(handle, N, 2, nullptr, a, 2), gemm(handle, N, 2, &one, nullptr, 2),
        gemm(handle, N, 2, &one, a, 1), hipblasSgemv(handle, N, 2, 2, &one, a, 2, a, 0, &zero, c, 1),
        hipblasSgeam(handle, T, N, 2, 2, &one, c, 2, &one, a, 2, c, 2),
        hipblasSgemmStridedBatched(handle, N, N, 2, 2, 2, &one, a, 2, 0, a, 2, 0, &zero, c, 2, 0, -1)})
    WANT(status == HIPBLAS_STATUS_INVALID_VALUE);
  WANT(hipblasGemmEx(handle, N, N, 2, 2, 2, &one, a, HIP_R_32F, 2, a, HIP_R_16F, 2, &zero, c, HIP_R_32F, 2,
                     HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT) == HIPBLAS_STATUS_NOT_SUPPORTED);
  BLAS(gemm(handle, N, 0, nullptr, nullptr, 2));
  want_each(c, 4, small);
  BLAS(gemm(handle, N, 2, &zero, nullptr, 2));
  want_each(c, 4, [](int) { return 0; });
}

int main() {
  BLAS(hipblasCreate(&handle));
  mixed_product<_Float16, _Float16, _Float16>(HIP_R_16F, HIP_R_16F, HIPBLAS_COMPUTE_16F);
  mixed_product<__bf16, float, float>(HIP_R_16BF, HIP_R_32F, HIPBLAS_COMPUTE_32F);
  mixed_product<int8_t, int, int>(HIP_R_8I, HIP_R_32I, HIPBLAS_COMPUTE_32I);
  half_vectors();
  extras();
  systems();
  bad_arguments();
}
