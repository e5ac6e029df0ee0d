// Operations on each element by itself.
#include "operations.h"

namespace blas {
namespace {

template <class T> void combine_as(const Call &call, Factor<T> alpha_, Matrix a, Factor<T> beta_, Matrix b, Matrix c) {
  auto action = [=] __device__(Index problem, Index i, Index j) {
    if (!c.stores(i, j))
      return;
    T alpha = alpha_.get(), beta = beta_.get();
    T value = alpha == T(0) ? T(0) : a.get<T>(a.of_problem(problem), i, j);
    // A copy keeps every bit.
    if (alpha != T(1))
      value = scaled(alpha, value);
    if (beta != T(0))
      value = value + scaled(beta, b.get<T>(b.of_problem(problem), i, j));
    c.set(c.of_problem(problem), i, j, value);
  };
  for_each(call, c.rows, c.columns, action, is_one_element(c));
}

template <class T> void scale_as(const Call &call, Factor<T> alpha, Matrix a) {
  for_each(call, a.rows, a.columns, [=] __device__(Index problem, Index i, Index j) {
    a.set(a.of_problem(problem), i, j, scaled(alpha.get(), a.get<T>(a.of_problem(problem), i, j)));
  });
}

template <class T> void multiply_elements_as(const Call &call, Matrix a, Matrix b, Matrix c) {
  for_each(call, c.rows, c.columns, [=] __device__(Index problem, Index i, Index j) {
    c.set(c.of_problem(problem), i, j, a.get<T>(a.of_problem(problem), i, j) * b.get<T>(b.of_problem(problem), i, j));
  });
}

} // namespace

void combine(const Call &call, Scalar alpha, const Matrix &a, Scalar beta, const Matrix &b, const Matrix &c) {
  with_type(c.type, [&]<class T>(T) { combine_as<T>(call, alpha.as<T>(), a, beta.as<T>(), b, c); });
}

Matrix copy_of(Call &call, const Matrix &a) {
  Matrix copy = call.temporary(working_type(a.type), a.rows, a.columns);
  combine(call, 1, a, 0, a, copy);
  return copy;
}

void set_identity(const Call &call, const Matrix &a) {
  Matrix identity = a;
  identity.below = identity.above = 0, identity.has_unit_diagonal = true;
  combine(call, 1, identity, 0, identity, a);
}

void scale(const Call &call, Scalar alpha, const Matrix &a) {
  with_type(a.type, [&]<class T>(T) { scale_as<T>(call, alpha.as<T>(), a); });
}

void multiply_elements(const Call &call, const Matrix &a, const Matrix &b, const Matrix &c) {
  with_type(c.type, [&]<class T>(T) { multiply_elements_as<T>(call, a, b, c); });
}

} // namespace blas
