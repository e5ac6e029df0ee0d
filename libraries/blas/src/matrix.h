// One description for every operand: a vector, or a matrix that is dense, banded, packed, triangular or symmetric.
#pragma once

#include "numbers.h"
#include <utility>

namespace blas {

enum class Symmetry : char { none, plain, hermitian };
enum class Packing : char { none, upper, lower };

// More diagonals than any matrix has.
constexpr Index ALL = Index(1) << 60;

// It stands for one matrix in each problem of a batch.
struct Matrix {
  // The first problem's elements, or if `is_indirect` a pointer for each problem.
  const void *data = nullptr;
  hipDataType type = HIP_R_32F;
  Index rows = 0, columns = 0;
  // Element (i, j) of the whole matrix is at `offset + i * down + j * across`, unless it is packed.
  Index down = 0, across = 0, offset = 0;
  Index stride = 0;
  // How many diagonals are stored on each side of the main one.
  Index below = ALL, above = ALL;
  // Where this block starts in the whole matrix.
  Index top = 0, left = 0;
  bool is_indirect = false, is_conjugated = false, has_unit_diagonal = false;
  // What the elements that are not stored mirror. With none they are zero.
  Symmetry symmetry = Symmetry::none;
  // A packed matrix keeps its order in `across` and `down`.
  Packing packing = Packing::none;

  ANYWHERE void *of_problem(Index problem) const {
    if (is_indirect)
      return static_cast<void *const *>(data)[problem];
    return static_cast<char *>(const_cast<void *>(data)) + problem * stride * bytes_of(type);
  }

  // Every element is stored, by its steps.
  ANYWHERE bool is_dense() const { return below == ALL && above == ALL; }

  ANYWHERE bool stores(Index i, Index j) const {
    Index diagonal = left + j - top - i;
    return -below <= diagonal && diagonal <= above;
  }

  ANYWHERE Index position_in_whole(Index i, Index j) const {
    if (packing == Packing::none)
      return offset + i * down + j * across;
    Index low = i < j ? i : j, high = i + j - low;
    return packing == Packing::upper ? low + (high * (high + 1) >> 1) : high + (low * (2 * down - low - 1) >> 1);
  }

  // `elements` comes from `of_problem`.
  template <class T> ANYWHERE T get(const void *elements, Index i, Index j) const {
    i += top, j += left;
    if (is_dense()) {
      T value = load<T>(elements, type, offset + i * down + j * across);
      return is_conjugated ? conj(value) : value;
    }
    bool is_mirrored = symmetry != Symmetry::none && (i > j ? below : above) == 0 && i != j;
    Index row = is_mirrored ? j : i, column = i + j - row;
    if (column - row < -below || column - row > above)
      return 0;
    if (i == j && has_unit_diagonal)
      return 1;
    T value = load<T>(elements, type, position_in_whole(row, column));
    if (symmetry == Symmetry::hermitian)
      value = i == j ? T(real(value)) : is_mirrored ? conj(value) : value;
    return is_conjugated ? conj(value) : value;
  }

  // The element must be one that is stored.
  template <class T> ANYWHERE void set(void *elements, Index i, Index j, T value) const {
    i += top, j += left;
    store<T>(elements, type, position_in_whole(i, j),
             i == j && symmetry == Symmetry::hermitian ? T(real(value)) : value);
  }

  Matrix transposed() const {
    Matrix other = *this;
    std::swap(other.rows, other.columns), std::swap(other.down, other.across);
    std::swap(other.below, other.above), std::swap(other.top, other.left);
    return other;
  }

  Matrix conjugated(bool wanted = true) const {
    Matrix other = *this;
    other.is_conjugated ^= wanted && is_complex(type);
    return other;
  }

  Matrix block(Index first_row, Index first_column, Index height, Index width) const {
    Matrix part = *this;
    part.top += first_row, part.left += first_column, part.rows = height, part.columns = width;
    bool avoids_diagonal = part.top >= part.left + width || part.left >= part.top + height;
    if (packing == Packing::none && avoids_diagonal && part.stores(height - 1, 0) && part.stores(0, width - 1))
      part.below = part.above = ALL;
    return part;
  }
};

// A scalar as a kernel gets it: its value, or where it lies on the device.
template <class T> struct Factor {
  T value;
  const void *pointer;
  hipDataType type;
  bool is_conjugated;

  ANYWHERE T get() const {
    T found = pointer ? load<T>(pointer, type, 0) : value;
    return is_conjugated ? conj(found) : found;
  }
};

// A scalar before its type is known: a caller's, or else a small integer.
struct Scalar {
  int constant;
  const void *pointer = nullptr;
  hipDataType type = HIP_R_32F;
  bool is_on_device = false, is_conjugated = false;

  Scalar(int constant) : constant(constant) {}

  template <class T> Factor<T> as() const {
    T value = pointer && !is_on_device ? load<T>(pointer, type, 0) : T(constant);
    return {value, is_on_device ? pointer : nullptr, type, is_conjugated};
  }

  // As far as the host can tell.
  bool is(int number) const {
    bool equals = false;
    if (type == HIP_R_32I)
      equals = as<unsigned>().value == unsigned(number);
    else
      with_type(type, [&](auto zero) { equals = as<decltype(zero)>().value == decltype(zero)(number); });
    return equals && !is_on_device;
  }
};

// Sets an element to `alpha * product + beta * itself`. A zero factor hides what it multiplies, even a NaN.
template <class T>
ANYWHERE void accumulate(const Matrix &c, void *elements, Index i, Index j, T alpha, T product, T beta) {
  if (alpha == T(0) && beta == T(1))
    return;
  T value = alpha == T(0) ? T(0) : scaled(alpha, product);
  c.set(elements, i, j, beta == T(0) ? value : value + scaled(beta, c.get<T>(elements, i, j)));
}

} // namespace blas
