// LU and QR factorisations. A block takes a whole matrix, which suits batches of small ones.
#include "operations.h"

namespace blas {
namespace {

constexpr int THREADS = 32;

#define SHARE(index, first, end) for (Index index = (first) + threadIdx.x; index < (end); index += THREADS)

// One problem's matrix.
template <class T> struct Elements {
  const Matrix &matrix;
  void *data;

  __device__ Elements(const Matrix &matrix, Index problem) : matrix(matrix), data(matrix.of_problem(problem)) {}
  __device__ T &operator()(Index i, Index j) const { return static_cast<T *>(data)[i + j * matrix.across]; }

  __device__ void exchange(Index i, Index other, Index j) const {
    T old = (*this)(i, j);
    (*this)(i, j) = (*this)(other, j), (*this)(other, j) = old;
  }
};

template <class T> __device__ Real<T> size_of(T x) { return fabs(real(x)) + fabs(imag(x)); }

template <class T> __global__ void __launch_bounds__(THREADS) eliminate(Index count, Matrix whole, Matrix pivots) {
  Index n = whole.rows;
  FOR_EACH_PROBLEM {
    Elements<T> a(whole, problem);
    for (Index k = 0; k < n; k++) {
      Index best = k;
      for (Index i = k + 1; pivots.data && i < n; i++)
        best = size_of(a(i, k)) > size_of(a(best, k)) ? i : best;
      if (pivots.data && threadIdx.x == 0)
        Elements<int>(pivots, problem)(k, 0) = best + 1;
      __syncthreads();
      SHARE(j, 0, n) a.exchange(k, best, j);
      __syncthreads();
      SHARE(i, k + 1, a(k, k) == T(0) ? 0 : n) {
        T factor = a(i, k) = a(i, k) / a(k, k);
        for (Index j = k + 1; j < n; j++)
          a(i, j) = a(i, j) - factor * a(k, j);
      }
      __syncthreads();
    }
  }
}

// Householder's method. Each reflection is applied to the later columns, and to all of `others`.
template <class T>
__global__ void __launch_bounds__(THREADS) reflect(Index count, Matrix whole, Matrix scales, Matrix others) {
  Index m = whole.rows, n = whole.columns;
  FOR_EACH_PROBLEM {
    Elements<T> a(whole, problem);
    for (Index k = 0; k < min(m, n); k++) {
      T head = a(k, k);
      Real<T> rest = 0;
      for (Index i = k + 1; i < m; i++)
        rest = hypot(rest, hypot(real(a(i, k)), imag(a(i, k))));
      bool is_done = rest == 0 && imag(head) == 0;
      T length = is_done ? head : T(-copysign(hypot(rest, hypot(real(head), imag(head))), real(head)));
      T scale = is_done ? T(0) : (length - head) / length;
      __syncthreads();
      SHARE(i, k + 1, is_done ? 0 : m) a(i, k) = a(i, k) / (head - length);
      if (threadIdx.x == 0) {
        a(k, k) = length;
        if (scales.data)
          Elements<T>(scales, problem)(k, 0) = scale;
      }
      __syncthreads();
      SHARE(j, k + 1, is_done ? 0 : n + others.columns) {
        T *column = j < n ? &a(0, j) : &Elements<T>(others, problem)(0, j - n), along = column[k];
        for (Index i = k + 1; i < m; i++)
          along = along + conj(a(i, k)) * column[i];
        along = conj(scale) * along;
        column[k] = column[k] - along;
        for (Index i = k + 1; i < m; i++)
          column[i] = column[i] - a(i, k) * along;
      }
      __syncthreads();
    }
  }
}

template <class T> void permute_as(const Call &call, Matrix pivots, Matrix b, bool is_undone) {
  for_each(call, b.columns, 1, [=] __device__(Index problem, Index j, Index) {
    for (Index step = 0; step < b.rows; step++) {
      Index k = is_undone ? b.rows - 1 - step : step, other = Elements<int>(pivots, problem)(k, 0) - 1;
      if (0 <= other && other < b.rows)
        Elements<T>(b, problem).exchange(k, other, j);
    }
  });
}

template <class T> void find_zero_as(const Call &call, Matrix a, int *places) {
  auto action = [=] __device__(Index problem, Index, Index) {
    places[problem] = 0;
    for (Index k = a.columns; k--;)
      if (Elements<T>(a, problem)(k, k) == T(0))
        places[problem] = k + 1;
  };
  for_each(call, 1, 1, action, true);
}

} // namespace

void factor_lu(const Call &call, const Matrix &a, const Matrix &pivots) {
  with_type(a.type, [&]<class T>(T) { call.launch(eliminate<T>, 1, THREADS, a, pivots); });
}

void factor_qr(const Call &call, const Matrix &a, const Matrix &scales, const Matrix &others) {
  with_type(a.type, [&]<class T>(T) { call.launch(reflect<T>, 1, THREADS, a, scales, others); });
}

void permute(const Call &call, const Matrix &pivots, const Matrix &b, bool is_undone) {
  if (pivots.data)
    with_type(b.type, [&]<class T>(T) { permute_as<T>(call, pivots, b, is_undone); });
}

void find_zero_on_diagonal(const Call &call, const Matrix &a, int *places) {
  with_type(a.type, [&]<class T>(T) { find_zero_as<T>(call, a, places); });
}

} // namespace blas
