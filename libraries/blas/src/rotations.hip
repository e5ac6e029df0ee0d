// Givens rotations, plain and modified.
#include "operations.h"

namespace blas {
namespace {

// `change(problem, x, y)` replaces one element of each vector.
template <class T, class Change> void each_pair(const Call &call, Matrix x, Matrix y, Change change) {
  auto action = [=] __device__(Index problem, Index i, Index) {
    void *xs = x.of_problem(problem), *ys = y.of_problem(problem);
    T first = x.get<T>(xs, i, 0), second = y.get<T>(ys, i, 0);
    change(problem, first, second);
    x.set(xs, i, 0, first), y.set(ys, i, 0, second);
  };
  for_each(call, x.rows, 1, action, is_one_element(x) || is_one_element(y));
}

template <class T> void exchange_as(const Call &call, const Matrix &x, const Matrix &y) {
  each_pair<T>(call, x, y, [] __device__(Index, T & first, T & second) {
    T old = first;
    first = second, second = old;
  });
}

template <class T>
void rotate_as(const Call &call, const Matrix &x, const Matrix &y, Factor<T> cosine, Factor<T> sine) {
  each_pair<T>(call, x, y, [=] __device__(Index, T & first, T & second) {
    T c = real(cosine.get()), s = sine.get(), old = first;
    first = scaled(c, old) + scaled(s, second), second = scaled(c, second) - scaled(conj(s), old);
  });
}

// The flag says which elements of the matrix are implied, and -2 is the identity.
template <class R> struct Modified {
  R flag, h11, h21, h12, h22;
};

template <class R> void rotate_modified_as(const Call &call, Matrix x, Matrix y, Matrix given, Modified<R> from_host) {
  each_pair<R>(call, x, y, [=] __device__(Index problem, R & first, R & second) {
    Modified<R> h = given.data ? *static_cast<Modified<R> *>(given.of_problem(problem)) : from_host;
    if (h.flag == -2)
      return;
    R old = first;
    first = (h.flag == 0 ? 1 : h.h11) * old + (h.flag > 0 ? 1 : h.h12) * second;
    second = (h.flag > 0 ? -1 : h.h21) * old + (h.flag == 0 ? 1 : h.h22) * second;
  });
}

template <class R> ANYWHERE void givens(R &a, R &b, R &c, R &s) {
  bool a_leads = fabs(a) > fabs(b);
  R r = copysign(hypot(a, b), a_leads ? a : b);
  if (b == 0) {
    c = 1, s = 0, b = 0;
    return;
  }
  c = a / r, s = b / r, a = r;
  // One number from which both can be made again.
  b = a_leads ? s : c != 0 ? 1 / c : 1;
}

template <class R> ANYWHERE void givens(Complex<R> &a, Complex<R> &b, R &c, Complex<R> &s) {
  R size_a = hypot(a.re, a.im), size_b = hypot(b.re, b.im), size = hypot(size_a, size_b);
  if (size_b == 0) {
    c = 1, s = 0;
    return;
  }
  Complex<R> phase = size_a == 0 ? 1 : Complex<R>(a.re / size_a, a.im / size_a);
  c = size_a / size, s = phase * Complex<R>(b.re / size, -b.im / size), a = scaled<Complex<R>>(size, phase);
}

template <class R> ANYWHERE void modified_givens(R &d1, R &d2, R &x1, R y1, Modified<R> &out) {
  R p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
  if (d1 >= 0 && p2 == 0) {
    out.flag = -2;
    return;
  }
  Modified<R> h = {-1, 0, 0, 0, 0};
  R growth = 0;
  if (d1 >= 0 && fabs(q1) > fabs(q2)) {
    h = {0, 1, -y1 / x1, p2 / p1, 1};
    growth = 1 - h.h12 * h.h21;
  } else if (d1 >= 0 && q2 >= 0) {
    h = {1, p1 / p2, -1, 1, x1 / y1};
    growth = 1 + h.h11 * h.h22;
    R old = d1;
    d1 = d2, d2 = old, x1 = y1;
  }
  if (growth > 0)
    d1 /= growth, d2 /= growth, x1 *= growth;
  else
    h = {-1, 0, 0, 0, 0}, d1 = d2 = x1 = 0;

  // Keeps each weight within 2^24 of one, at the cost of a full matrix.
  auto excess = [](R d) -> R {
    return d == 0 || fabs(d) == R(INFINITY) ? 1 : fabs(d) <= R(0x1p-24) ? R(0x1p-12) : fabs(d) >= R(0x1p24) ? 4096 : 1;
  };
  for (R by; (by = excess(d1)) != 1;)
    h.flag = -1, d1 /= by * by, x1 *= by, h.h11 *= by, h.h12 *= by;
  for (R by; (by = excess(d2)) != 1;)
    h.flag = -1, d2 /= by * by, h.h21 *= by, h.h22 *= by;

  out.flag = h.flag;
  if (h.flag != 0)
    out.h11 = h.h11, out.h22 = h.h22;
  if (h.flag != 1)
    out.h21 = h.h21, out.h12 = h.h12;
}

template <class Action> void for_each_problem(const Call &call, Action action) {
  if (!call.points_to_host())
    return for_each(call, 1, 1, action, true);
  for (Index problem = 0; problem < call.count; problem++)
    action(problem, 0, 0);
}

template <class T> ANYWHERE T &only(const Matrix &values, Index problem) {
  return *static_cast<T *>(values.of_problem(problem));
}

template <class T> void make_rotation_as(const Call &call, Matrix a, Matrix b, Matrix c, Matrix s) {
  for_each_problem(call, [=] __host__ __device__(Index at, Index, Index) {
    givens(only<T>(a, at), only<T>(b, at), only<Real<T>>(c, at), only<T>(s, at));
  });
}

template <class R> void make_modified_as(const Call &call, Matrix d1, Matrix d2, Matrix x1, Matrix y1, Matrix h) {
  for_each_problem(call, [=] __host__ __device__(Index at, Index, Index) {
    modified_givens(only<R>(d1, at), only<R>(d2, at), only<R>(x1, at), only<R>(y1, at), only<Modified<R>>(h, at));
  });
}

Matrix one_problem(Matrix batch, Index problem) {
  batch.data = batch.is_indirect ? static_cast<void *const *>(batch.data) + problem : batch.of_problem(problem);
  return batch;
}

} // namespace

void exchange(const Call &call, const Matrix &x, const Matrix &y) {
  with_type(x.type, [&]<class T>(T) { exchange_as<T>(call, x, y); });
}

void rotate(const Call &call, const Matrix &x, const Matrix &y, Scalar cosine, Scalar sine) {
  with_type(x.type, [&]<class T>(T) { rotate_as<T>(call, x, y, cosine.as<T>(), sine.as<T>()); });
}

void rotate_modified(const Call &call, const Matrix &x, const Matrix &y, const Matrix &parameters) {
  with_type(x.type, [&]<class T>(T) {
    using R = Real<T>;
    if (!call.points_to_host())
      return rotate_modified_as<R>(call, x, y, parameters, {});
    for (Index at = 0; at < call.count; at++)
      rotate_modified_as<R>({call.handle, 1}, one_problem(x, at), one_problem(y, at), {},
                            only<Modified<R>>(parameters, at));
  });
}

void make_rotation(const Call &call, const Matrix &a, const Matrix &b, const Matrix &cosine, const Matrix &sine) {
  with_type(a.type, [&]<class T>(T) { make_rotation_as<T>(call, a, b, cosine, sine); });
}

void make_modified_rotation(const Call &call, const Matrix &d1, const Matrix &d2, const Matrix &x1, const Matrix &y1,
                            const Matrix &parameters) {
  with_type(d1.type, [&]<class T>(T) { make_modified_as<Real<T>>(call, d1, d2, x1, y1, parameters); });
}

} // namespace blas
