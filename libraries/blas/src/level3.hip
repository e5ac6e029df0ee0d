// Routines on matrices.
#include "routines.h"

namespace blas {

void gemm(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Index k, Pointer alpha, Array a, Array b,
          Pointer beta, Array c) {
  Matrix first = dense(trans_a, a, m, k), second = dense(trans_b, b, k, n), result = dense(c, m, n);
  if (has_work(call, result))
    checked_multiply(call, k ? scalar(call, alpha) : 0, first, second, scalar(call, beta), result);
}

void symm(Call &call, Side side, Fill uplo, Index m, Index n, Pointer alpha, Array a, Array b, Pointer beta, Array c,
          Symmetry symmetry) {
  bool left = is_left(side);
  Matrix square = triangle(uplo, a, left ? m : n, symmetry), other = dense(b, m, n), result = dense(c, m, n);
  if (has_work(call, result))
    checked_multiply(call, scalar(call, alpha), left ? square : other, left ? other : square, scalar(call, beta),
                     result);
}

// One triangle of alpha A B' + beta C, and with `adds_mirror` that of the product's own transpose too.
void syrkx(Call &call, Fill uplo, Operation trans, Index n, Index k, Pointer alpha, Array a, Array b, Pointer beta,
           Array c, Symmetry symmetry, bool adds_mirror) {
  bool conjugates = symmetry == Symmetry::hermitian;
  Matrix result = triangle(uplo, c, n, symmetry), first = dense(trans, a, n, k), second = dense(trans, b, n, k);
  require(!is_complex(c.type) || trans != (conjugates ? HIPBLAS_OP_T : HIPBLAS_OP_C));
  if (!has_work(call, result))
    return;
  Scalar factor = k ? scalar(call, alpha) : 0;
  checked_multiply(call, factor, first, second.transposed().conjugated(conjugates), scalar(call, beta), result);
  factor.is_conjugated = conjugates;
  if (adds_mirror)
    checked_multiply(call, factor, second, first.transposed().conjugated(conjugates), 1, result);
}

void syrk(Call &call, Fill uplo, Operation trans, Index n, Index k, Pointer alpha, Array a, Pointer beta, Array c,
          Symmetry symmetry) {
  syrkx(call, uplo, trans, n, k, alpha, a, a, beta, c, symmetry, false);
}

void trmm(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
          Array b, Array c) {
  bool left = is_left(side);
  Matrix square = triangular(uplo, trans, diag, a, left ? m : n), other = dense(b, m, n), result = dense(c, m, n);
  if (!has_work(call, result))
    return;
  Scalar factor = scalar(call, alpha);
  // C may be B, which two arrays of pointers would not show.
  if (b.data && !factor.is(0) && (b.data == c.data || b.is_indirect))
    other = copy_of(call, other);
  checked_multiply(call, factor, left ? square : other, left ? other : square, 0, result);
}

void trsm(Call &call, Side side, Fill uplo, Operation trans, Diagonal diag, Index m, Index n, Pointer alpha, Array a,
          Array b) {
  bool left = is_left(side);
  Matrix square = triangular(uplo, trans, diag, a, left ? m : n), result = dense(b, m, n);
  if (!has_work(call, result))
    return;
  Scalar factor = scalar(call, alpha);
  require(b.data && (a.data || factor.is(0)));
  if (!factor.is_on_device && !factor.is(1))
    combine(call, factor, result, 0, result, result);
  if (!factor.is(0))
    left ? solve(call, square, result) : solve(call, square.transposed(), result.transposed());
  // Scaling comes last here, so that a zero still gives zeros whatever A holds.
  if (factor.is_on_device)
    combine(call, factor, result, 0, result, result);
}

void trtri(Call &call, Fill uplo, Diagonal diag, Index n, Array a, Array inverse) {
  Matrix square = triangular(uplo, HIPBLAS_OP_N, diag, a, n), result = dense(inverse, n, n);
  if (!has_work(call, result))
    return;
  require(a.data && inverse.data);
  if (a.data == inverse.data || a.is_indirect) {
    square = copy_of(call, square);
    (is_upper(uplo) ? square.below : square.above) = 0;
  }
  set_identity(call, result);
  solve(call, square, result);
}

void geam(Call &call, Operation trans_a, Operation trans_b, Index m, Index n, Pointer alpha, Array a, Pointer beta,
          Array b, Array c) {
  Matrix first = dense(trans_a, a, m, n), second = dense(trans_b, b, m, n), result = dense(c, m, n);
  if (!has_work(call, result))
    return;
  auto is_sound = [&](Pointer factor, Operation trans, Array given) {
    bool may_share = trans == HIPBLAS_OP_N && given.step == c.step;
    return scalar(call, factor).is(0) || (given.data && (given.data != c.data || may_share));
  };
  require(c.data && is_sound(alpha, trans_a, a) && is_sound(beta, trans_b, b));
  combine(call, scalar(call, alpha), first, scalar(call, beta), second, result);
}

void dgmm(Call &call, Side side, Index m, Index n, Array a, Array x, Array c) {
  bool left = is_left(side);
  Matrix given = dense(a, m, n), result = dense(c, m, n), diagonal = column(x, left ? m : n);
  if (!has_work(call, result))
    return;
  require(a.data && x.data && c.data);
  // A column has no step across, so it repeats.
  multiply_elements(call, given, left ? diagonal : diagonal.transposed(), result);
}

} // namespace blas
