// The few operations that every routine is made of. Each works in the type of its destination, for a whole batch.
#pragma once

#include "call.h"

namespace blas {

// C = alpha A B + beta C, where C is stored.
void multiply(Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c);

// The same, by the host's BLAS in stream order. It says whether it took the work.
bool multiply_on_host(Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c);

// B = inverse(A) B, for a triangular A.
void solve(Call &call, const Matrix &a, const Matrix &b);

// C = alpha A + beta B, where C is stored. Either may be C itself.
void combine(const Call &call, Scalar alpha, const Matrix &a, Scalar beta, const Matrix &b, const Matrix &c);

// A dense copy in the working type.
Matrix copy_of(Call &call, const Matrix &a);

void set_identity(const Call &call, const Matrix &a);

// A = alpha A. Unlike in `combine`, zero times a NaN is a NaN.
void scale(const Call &call, Scalar alpha, const Matrix &a);

// C = A times B, element by element.
void multiply_elements(const Call &call, const Matrix &a, const Matrix &b, const Matrix &c);

enum class Reduction { dot, magnitudes, norm, greatest, least };

// Writes one value for each problem to `result`, which is on the device.
void reduce(Call &call, Reduction reduction, const Matrix &x, const Matrix &y, void *result, hipDataType type);

// Each of these changes a pair of vectors.
void exchange(const Call &call, const Matrix &x, const Matrix &y);
void rotate(const Call &call, const Matrix &x, const Matrix &y, Scalar cosine, Scalar sine);
void rotate_modified(const Call &call, const Matrix &x, const Matrix &y, const Matrix &parameters);

// These make the rotations, on the host or the device as the pointer mode says.
void make_rotation(const Call &call, const Matrix &a, const Matrix &b, const Matrix &cosine, const Matrix &sine);
void make_modified_rotation(const Call &call, const Matrix &d1, const Matrix &d2, const Matrix &x1, const Matrix &y1,
                            const Matrix &parameters);

// LAPACK's factorisations of a dense A, in place. `pivots` and `scales` may have no data.
void factor_lu(const Call &call, const Matrix &a, const Matrix &pivots);
// It also multiplies `others` by the inverse of Q.
void factor_qr(const Call &call, const Matrix &a, const Matrix &scales, const Matrix &others);

// Exchanges the rows of B as `factor_lu` did A's, or back.
void permute(const Call &call, const Matrix &pivots, const Matrix &b, bool is_undone);

// Writes each problem's first such place from one, or zero.
void find_zero_on_diagonal(const Call &call, const Matrix &a, int *places);

} // namespace blas
