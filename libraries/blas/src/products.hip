// Products of matrices, and triangular systems.
#include "operations.h"

namespace blas {
namespace {

// A block makes a tile of C, and each thread a grid of its elements whose rows are LANES apart, so that neighbouring
// lanes read neighbouring words. Both operands pass through shared memory, DEPTH steps of the sum at a time.
constexpr int LANES = 32, WARPS = 4, THREADS = LANES * WARPS, DEPTH = LANES;

template <class T> struct Tile {
  static constexpr int HIGH = sizeof(T) == 4 ? 2 : 1, WIDE = 64 / sizeof(T);
  static constexpr int ROWS = LANES * HIGH, COLUMNS = WARPS * WIDE;
};

// Gives `put(i, step, value)` each element (first + i, depth + step) of a tile. Lanes lie along the way that is
// contiguous, and the copies of the matrix let the compiler see that.
template <class T, int SIZE, class Put>
__device__ void fetch(Matrix matrix, Index problem, Index first, Index depth, Put put) {
  const void *elements = matrix.of_problem(problem);
  int lane = threadIdx.x % LANES, warp = threadIdx.x / LANES;
  int rows = min(matrix.rows - first, Index(SIZE)), steps = min(matrix.columns - depth, Index(DEPTH));
  auto copy = [&](const Matrix &from, int i, int step) {
    put(i, step, i < rows && step < steps ? from.get<T>(elements, first + i, depth + step) : T(0));
  };
  auto along_steps = [&](const Matrix &from) {
#pragma nounroll
    for (int i = 0; i < SIZE; i += WARPS)
      copy(from, i + warp, lane);
  };
  Matrix plain = matrix;
  plain.below = plain.above = ALL;
  if (matrix.is_dense() && matrix.across == 1) {
    plain.across = 1;
    along_steps(plain);
  } else if (matrix.is_dense() && matrix.down == 1) {
    plain.down = 1;
#pragma nounroll
    for (int step = 0; step < DEPTH; step += WARPS)
      for (int i = 0; i < SIZE; i += LANES)
        if (SIZE >= LANES || lane < SIZE)
          copy(plain, i + lane, step + warp);
  } else {
    along_steps(matrix);
  }
}

// `b` is the transpose of B, so that both are fetched alike.
template <class T>
__global__ void __launch_bounds__(THREADS)
    tiled_product(Index count, Factor<T> alpha_, Matrix a, Matrix b, Factor<T> beta_, Matrix c) {
  using Shape = Tile<T>;
  __shared__ T from_a[DEPTH][Shape::ROWS + 1], from_b[Shape::COLUMNS][DEPTH + 1];
  T alpha = alpha_.get(), beta = beta_.get();
  int lane = threadIdx.x % LANES, warp = threadIdx.x / LANES;
  Index depths = alpha == T(0) ? 0 : a.columns;
  FOR_EACH_PROBLEM
  for (Index left = Index(blockIdx.y) * Shape::COLUMNS; left < c.columns; left += gridDim.y * Shape::COLUMNS)
    for (Index top = Index(blockIdx.x) * Shape::ROWS; top < c.rows; top += gridDim.x * Shape::ROWS) {
      if (!c.stores(top + Shape::ROWS - 1, left) && !c.stores(top, left + Shape::COLUMNS - 1))
        continue;
      T sums[Shape::WIDE][Shape::HIGH] = {};
      for (Index depth = 0; depth < depths; depth += DEPTH) {
        fetch<T, Shape::ROWS>(a, problem, top, depth, [&](int i, int step, T value) { from_a[step][i] = value; });
        fetch<T, Shape::COLUMNS>(b, problem, left, depth, [&](int j, int step, T value) { from_b[j][step] = value; });
        __syncthreads();
#pragma nounroll
        for (int step = 0; step < DEPTH; step++)
#pragma unroll
          for (int j = 0; j < Shape::WIDE; j++)
#pragma unroll
            for (int i = 0; i < Shape::HIGH; i++)
              sums[j][i] = sums[j][i] + from_a[step][i * LANES + lane] * from_b[warp * Shape::WIDE + j][step];
        __syncthreads();
      }
      // A copy that a loop may index leaves the sums in registers, and the general store is then there only once.
      T done[Shape::WIDE * Shape::HIGH];
#pragma unroll
      for (int at = 0; at < Shape::WIDE * Shape::HIGH; at++)
        done[at] = sums[at / Shape::HIGH][at % Shape::HIGH];
#pragma nounroll
      for (int at = 0; at < Shape::WIDE * Shape::HIGH; at++) {
        Index i = top + at % Shape::HIGH * LANES + lane, j = left + warp * Shape::WIDE + at / Shape::HIGH;
        if (i < c.rows && j < c.columns && c.stores(i, j))
          accumulate(c, c.of_problem(problem), i, j, alpha, done[at], beta);
      }
    }
}

// A block takes some rows, and shares each among several threads. Lanes lie along whichever way A is contiguous.
template <class T>
__global__ void __launch_bounds__(THREADS)
    vector_product(Index count, Factor<T> alpha_, Matrix a, Matrix x, Factor<T> beta_, Matrix y) {
  __shared__ T parts[THREADS];
  T alpha = alpha_.get(), beta = beta_.get();
  bool lanes_are_rows = a.down == 1;
  int lane = threadIdx.x % LANES, warp = threadIdx.x / LANES;
  int rows = lanes_are_rows ? LANES : WARPS, shares = THREADS / rows;
  int row = lanes_are_rows ? lane : warp, share = lanes_are_rows ? warp : lane;
  Index band = max(a.below, a.above);
  Index below = a.symmetry == Symmetry::none ? a.below : band, above = a.symmetry == Symmetry::none ? a.above : band;
  FOR_EACH_PROBLEM
  for (Index top = Index(blockIdx.x) * rows; top < a.rows; top += gridDim.x * rows) {
    Index i = top + row, diagonal = a.top + top - a.left;
    Index end = alpha == T(0) ? 0 : min(a.columns, diagonal + rows + above);
    T sum = 0;
    for (Index start = max(diagonal - below, Index(0)); start < end; start += shares) {
      Index j = start + share, distance = j - diagonal - row;
      if (i < a.rows && j < end && -below <= distance && distance <= above)
        sum = sum + a.get<T>(a.of_problem(problem), i, j) * x.get<T>(x.of_problem(problem), j, 0);
    }
    parts[share * rows + row] = sum;
    __syncthreads();
    if (share == 0 && i < a.rows) {
      for (int other = 1; other < shares; other++)
        sum = sum + parts[other * rows + row];
      accumulate(y, y.of_problem(problem), i, 0, alpha, sum, beta);
    }
    __syncthreads();
  }
}

template <class T> void outer_product(const Call &call, Factor<T> alpha, Matrix a, Matrix b, Factor<T> beta, Matrix c) {
  for_each(call, c.rows, c.columns, [=] __device__(Index problem, Index i, Index j) {
    if (!c.stores(i, j))
      return;
    T factor = alpha.get();
    T product = factor == T(0) ? T(0) : a.get<T>(a.of_problem(problem), i, 0) * b.get<T>(b.of_problem(problem), 0, j);
    accumulate(c, c.of_problem(problem), i, j, factor, product, beta.get());
  });
}

template <class T>
void launch_tiles(const Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c) {
  dim3 grid(blocks_for(c.rows, Tile<T>::ROWS), blocks_for(c.columns, Tile<T>::COLUMNS));
  call.launch(tiled_product<T>, grid, THREADS, alpha.as<T>(), a, b.transposed(), beta.as<T>(), c);
}

// Substitution, with a thread for each column of B.
template <class T> void substitute(const Call &call, Matrix a, Matrix b, bool is_lower) {
  for_each(call, b.columns, 1, [=] __device__(Index problem, Index j, Index) {
    void *factors = a.of_problem(problem), *values = b.of_problem(problem);
    auto place = [&](Index step) { return is_lower ? step : b.rows - 1 - step; };
    for (Index step = 0; step < b.rows; step++) {
      Index i = place(step);
      T rest = b.get<T>(values, i, j);
      for (Index earlier = 0; earlier < step; earlier++)
        if (a.stores(i, place(earlier)))
          rest = rest - a.get<T>(factors, i, place(earlier)) * b.get<T>(values, place(earlier), j);
      b.set(values, i, j, a.has_unit_diagonal ? rest : rest / a.get<T>(factors, i, i));
    }
  });
}

} // namespace

void multiply(Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c) {
  if (a.columns == 0)
    alpha = 0;
  // Integers wrap, as unsigned ones do.
  if (c.type == HIP_R_32I)
    return launch_tiles<unsigned>(call, alpha, a, b, beta, c);
  if (alpha.is(0))
    return combine(call, beta, c, 0, c, c);
  if (multiply_on_host(call, alpha, a, b, beta, c))
    return;
  if (c.rows == 1 && c.columns > 1)
    return multiply(call, alpha, b.transposed(), a.transposed(), beta, c.transposed());
  with_type(c.type, [&]<class T>(T) {
    if (a.columns == 1)
      outer_product<T>(call, alpha.as<T>(), a, b, beta.as<T>(), c);
    else if (c.columns == 1)
      call.launch(vector_product<T>, blocks_for(c.rows, a.down == 1 ? LANES : WARPS), THREADS, alpha.as<T>(), a, b,
                  beta.as<T>(), c);
    else
      launch_tiles<T>(call, alpha, a, b, beta, c);
  });
}

// Solves for half of the unknowns, takes them out of the other equations by a product, and solves for the rest.
void solve(Call &call, const Matrix &a, const Matrix &b) {
  bool is_lower = a.above == 0;
  if (b.rows <= 32)
    return with_type(b.type, [&]<class T>(T) { substitute<T>(call, a, b, is_lower); });
  Index size = b.rows / 2, rest = b.rows - size, first = is_lower ? 0 : rest, second = is_lower ? size : 0;
  Matrix known = b.block(first, 0, size, b.columns), unknown = b.block(second, 0, rest, b.columns);
  solve(call, a.block(first, first, size, size), known);
  multiply(call, -1, a.block(second, first, rest, size), known, 1, unknown);
  solve(call, a.block(second, second, rest, rest), unknown);
}

} // namespace blas
