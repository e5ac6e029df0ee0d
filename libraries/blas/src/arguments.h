// A caller's arguments, and the checks that turn them into operands.
#pragma once

#include "operations.h"

namespace blas {

// For an argument whose type another one gives.
constexpr hipDataType UNTYPED = hipDataType(255);
// The step of an array that has none.
constexpr Index PACKED = INT64_MIN;

struct Pointer {
  const void *data;
  hipDataType type;
};

struct Array {
  const void *data;
  hipDataType type;
  Index step, stride;
  bool is_indirect;
};

inline void require_known(bool is_known) { require(is_known, HIPBLAS_STATUS_INVALID_ENUM); }

inline bool is_upper(hipblasFillMode_t uplo) {
  require_known(uplo >= HIPBLAS_FILL_MODE_UPPER && uplo <= HIPBLAS_FILL_MODE_FULL);
  require(uplo != HIPBLAS_FILL_MODE_FULL);
  return uplo == HIPBLAS_FILL_MODE_UPPER;
}

inline bool is_left(hipblasSideMode_t side) {
  require_known(side >= HIPBLAS_SIDE_LEFT && side <= HIPBLAS_SIDE_BOTH);
  require(side != HIPBLAS_SIDE_BOTH);
  return side == HIPBLAS_SIDE_LEFT;
}

inline Matrix apply(hipblasOperation_t operation, const Matrix &a) {
  require_known(operation >= HIPBLAS_OP_N && operation <= HIPBLAS_OP_C);
  return operation == HIPBLAS_OP_N ? a : a.transposed().conjugated(operation == HIPBLAS_OP_C);
}

inline Scalar scalar(const Call &call, Pointer given) {
  require(given.data);
  Scalar found = 0;
  found.pointer = given.data, found.type = given.type, found.is_on_device = !call.points_to_host();
  return found;
}

inline Matrix laid_out(Array given, Index rows, Index columns, Index down, Index across) {
  require(rows >= 0 && columns >= 0);
  return {.data = given.data,
          .type = given.type,
          .rows = rows,
          .columns = columns,
          .down = down,
          .across = across,
          .stride = given.stride,
          .is_indirect = given.is_indirect};
}

// A column. With a negative step it starts at its far end.
inline Matrix column(Array given, Index n) {
  Matrix x = laid_out(given, n, 1, given.step, 0);
  x.offset = given.step < 0 ? (1 - n) * given.step : 0;
  return x;
}

inline Matrix stepping_column(Array given, Index n) {
  require(given.step != 0);
  return column(given, n);
}

inline Matrix dense(Array given, Index rows, Index columns) {
  require(given.step >= rows);
  return laid_out(given, rows, columns, 1, given.step);
}

// The matrix that has this shape once the operation is applied.
inline Matrix dense(hipblasOperation_t operation, Array given, Index rows, Index columns) {
  require_known(operation >= HIPBLAS_OP_N && operation <= HIPBLAS_OP_C);
  return apply(operation, operation == HIPBLAS_OP_N ? dense(given, rows, columns) : dense(given, columns, rows));
}

// Each column holds the diagonals from the highest down.
inline Matrix banded(Array given, Index rows, Index columns, Index below, Index above) {
  require(below >= 0 && above >= 0 && below < ALL && above < ALL && given.step > below + above);
  Matrix a = laid_out(given, rows, columns, 1, given.step - 1);
  a.offset = a.above = above, a.below = below;
  return a;
}

// One triangle, whole or packed, or `band` of its diagonals beside the main one.
inline Matrix triangle(hipblasFillMode_t uplo, Array given, Index n, Symmetry symmetry, const Index *band = nullptr) {
  bool upper = is_upper(uplo), is_packed = given.step == PACKED;
  Matrix a = band        ? banded(given, n, n, upper ? 0 : *band, upper ? *band : 0)
             : is_packed ? laid_out(given, n, n, n, n)
                         : dense(given, n, n);
  (upper ? a.below : a.above) = 0;
  a.packing = !is_packed ? Packing::none : upper ? Packing::upper : Packing::lower;
  a.symmetry = symmetry;
  return a;
}

inline Matrix triangular(hipblasFillMode_t uplo, hipblasOperation_t operation, hipblasDiagType_t diag, Array given,
                         Index n, const Index *band = nullptr) {
  require_known(diag == HIPBLAS_DIAG_UNIT || diag == HIPBLAS_DIAG_NON_UNIT);
  Matrix a = triangle(uplo, given, n, Symmetry::none, band);
  a.has_unit_diagonal = diag == HIPBLAS_DIAG_UNIT;
  return apply(operation, a);
}

// Whether a call has anything to write. Only then need its pointers be valid.
inline bool has_work(const Call &call, const Matrix &result) {
  require(call.count >= 0);
  return call.count > 0 && result.rows > 0 && result.columns > 0;
}

// Checks the pointers of C = alpha A B + beta C, and runs it. A and B may be null if they are not read.
inline void checked_multiply(Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c) {
  bool reads = a.columns > 0 && !alpha.is(0);
  if (!reads && beta.is(1))
    return;
  require(c.data && (!reads || (a.data && b.data)));
  multiply(call, alpha, a, b, beta, c);
}

} // namespace blas
