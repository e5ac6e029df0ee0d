// Routines on a matrix and vectors.
#include "routines.h"

namespace blas {
namespace {

// An empty A leaves y alone, whatever beta is.
void times_vector(Call &call, Pointer alpha, const Matrix &a, Array x, Pointer beta, Array y) {
  Matrix from = stepping_column(x, a.columns), to = stepping_column(y, a.rows);
  if (has_work(call, a))
    checked_multiply(call, scalar(call, alpha), a, from, scalar(call, beta), to);
}

void in_place(Call &call, const Matrix &a, Array x, bool solves) {
  Matrix vector = stepping_column(x, a.rows);
  if (!has_work(call, vector))
    return;
  require(a.data && x.data);
  solves ? solve(call, a, vector) : multiply(call, 1, a, copy_of(call, vector), 0, vector);
}

void add_outer(Call &call, Scalar alpha, const Matrix &x, const Matrix &y, bool conjugates, const Matrix &a) {
  checked_multiply(call, alpha, x, y.transposed().conjugated(conjugates), 1, a);
}

} // namespace

void gemv(Call &call, Operation trans, Index m, Index n, Pointer alpha, Array a, Array x, Pointer beta, Array y) {
  require(a.step > 0);
  times_vector(call, alpha, apply(trans, dense(a, m, n)), x, beta, y);
}

void gbmv(Call &call, Operation trans, Index m, Index n, Index kl, Index ku, Pointer alpha, Array a, Array x,
          Pointer beta, Array y) {
  times_vector(call, alpha, apply(trans, banded(a, m, n, kl, ku)), x, beta, y);
}

void symv(Call &call, Fill uplo, Index n, Pointer alpha, Array a, Array x, Pointer beta, Array y, Symmetry symmetry) {
  times_vector(call, alpha, triangle(uplo, a, n, symmetry), x, beta, y);
}

void sbmv(Call &call, Fill uplo, Index n, Index k, Pointer alpha, Array a, Array x, Pointer beta, Array y,
          Symmetry symmetry) {
  times_vector(call, alpha, triangle(uplo, a, n, symmetry, &k), x, beta, y);
}

void trmv(Call &call, Fill uplo, Operation trans, Diagonal diag, Index n, Array a, Array x, bool solves) {
  in_place(call, triangular(uplo, trans, diag, a, n), x, solves);
}

void tbmv(Call &call, Fill uplo, Operation trans, Diagonal diag, Index n, Index k, Array a, Array x, bool solves) {
  in_place(call, triangular(uplo, trans, diag, a, n, &k), x, solves);
}

void ger(Call &call, Index m, Index n, Pointer alpha, Array x, Array y, Array a, bool conjugates) {
  Matrix first = stepping_column(x, m), second = stepping_column(y, n), result = dense(a, m, n);
  if (has_work(call, result))
    add_outer(call, scalar(call, alpha), first, second, conjugates, result);
}

void syr(Call &call, Fill uplo, Index n, Pointer alpha, Array x, Array a, Symmetry symmetry) {
  Matrix result = triangle(uplo, a, n, symmetry), vector = stepping_column(x, n);
  if (has_work(call, result))
    add_outer(call, scalar(call, alpha), vector, vector, symmetry == Symmetry::hermitian, result);
}

void syr2(Call &call, Fill uplo, Index n, Pointer alpha, Array x, Array y, Array a, Symmetry symmetry) {
  Matrix result = triangle(uplo, a, n, symmetry), first = stepping_column(x, n), second = stepping_column(y, n);
  if (!has_work(call, result))
    return;
  Scalar factor = scalar(call, alpha);
  bool conjugates = symmetry == Symmetry::hermitian;
  add_outer(call, factor, first, second, conjugates, result);
  factor.is_conjugated = conjugates;
  add_outer(call, factor, second, first, conjugates, result);
}

} // namespace blas
