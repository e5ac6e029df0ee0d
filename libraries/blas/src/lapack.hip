// The routines of LAPACK that hipBLAS has. An `info` on the host is zero, or -1 after a bad argument.
#include "routines.h"

namespace blas {
namespace {

// With no stride given, each problem's follow the last one's.
Matrix pivots_of(const int *pivots, Index stride, Index n) {
  return column({pivots, HIP_R_32I, 1, stride == PACKED ? n : stride, false}, n);
}

void start(int *info) {
  require(info);
  *info = -1;
}

// B = inverse(op(A)) B, where A is P L U.
void solve_factored(Call &call, Operation trans, Array a, const Matrix &pivots, const Matrix &b) {
  Matrix lower = triangular(HIPBLAS_FILL_MODE_LOWER, trans, HIPBLAS_DIAG_UNIT, a, b.rows);
  Matrix upper = triangular(HIPBLAS_FILL_MODE_UPPER, trans, HIPBLAS_DIAG_NON_UNIT, a, b.rows);
  if (trans == HIPBLAS_OP_N)
    permute(call, pivots, b, false), solve(call, lower, b), solve(call, upper, b);
  else
    solve(call, upper, b), solve(call, lower, b), permute(call, pivots, b, true);
}

} // namespace

void getrf(Call &call, Index n, Array a, int *pivots, Index stride, int *device_info) {
  Matrix square = dense(a, n, n);
  require(call.count >= 0 && (call.count == 0 || (device_info && (a.data || n == 0))));
  if (has_work(call, square))
    factor_lu(call, square, pivots_of(pivots, stride, n));
  if (call.count > 0)
    find_zero_on_diagonal(call, square, device_info);
}

void getrs(Call &call, Operation trans, Index n, Index columns, Array a, const int *pivots, Index stride, Array b,
           int *info) {
  start(info);
  dense(trans, a, n, n);
  if (Matrix result = dense(b, n, columns); has_work(call, result)) {
    require(a.data && pivots && b.data);
    solve_factored(call, trans, a, pivots_of(pivots, stride, n), result);
  }
  *info = 0;
}

void getri(Call &call, Index n, Array a, int *pivots, Array c, int *device_info) {
  Matrix square = dense(a, n, n), result = dense(c, n, n);
  require(call.count >= 0 && (call.count == 0 || (device_info && (n == 0 || (a.data && c.data)))));
  if (call.count > 0)
    find_zero_on_diagonal(call, square, device_info);
  if (has_work(call, result))
    set_identity(call, result), solve_factored(call, HIPBLAS_OP_N, a, pivots_of(pivots, PACKED, n), result);
}

void geqrf(Call &call, Index m, Index n, Array a, Array scales, int *info) {
  start(info);
  if (Matrix given = dense(a, m, n); has_work(call, given)) {
    require(a.data && scales.data);
    factor_qr(call, given, laid_out(scales, std::min(m, n), 1, 1, 0), {});
  }
  *info = 0;
}

// As in cuBLAS, only for a system that is not transposed, and has no more unknowns than equations.
void gels(Call &call, Operation trans, Index m, Index n, Index columns, Array a, Array b, int *info, int *device_info) {
  start(info);
  Matrix given = dense(a, m, n), sides = dense(b, m, columns), result = dense(b, n, columns);
  apply(trans, given);
  require(trans == HIPBLAS_OP_N && m >= n, HIPBLAS_STATUS_NOT_SUPPORTED);
  bool solves = has_work(call, result);
  require(call.count == 0 || (device_info && (!solves || (a.data && b.data))));
  if (solves) {
    factor_qr(call, given, {}, sides);
    solve(call, triangular(HIPBLAS_FILL_MODE_UPPER, HIPBLAS_OP_N, HIPBLAS_DIAG_NON_UNIT, a, n), result);
  }
  if (call.count > 0)
    find_zero_on_diagonal(call, solves ? given : Matrix{.type = a.type}, device_info);
  *info = 0;
}

} // namespace blas
