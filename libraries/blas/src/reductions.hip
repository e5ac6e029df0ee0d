// Reductions of a vector. Their order depends only on its length, so a result is the same in every run.
#include "operations.h"
#include <limits>

namespace blas {
namespace {

constexpr int THREADS = 128;

// A norm adds its squares in three ranges, each scaled so that it neither overflows nor vanishes: Blue's method.
template <class R> struct Ranges;
template <> struct Ranges<float> {
  static constexpr float TINY = 0x1p-50f, HUGE_ = 0x1p40f, UP = 0x1p87f, DOWN = 0x1p-88f;
};
template <> struct Ranges<double> {
  static constexpr double TINY = 0x1p-500, HUGE_ = 0x1p480, UP = 0x1p563, DOWN = 0x1p-544;
};

template <class T> struct Partial {
  using R = Real<T>;
  T sum;
  R tiny, huge;
  // For a search, the place of the best so far from one, whose size is in `huge`.
  Index place;

  __device__ void add_square(R x) {
    using Range = Ranges<R>;
    x = fabs(x);
    if (x > Range::HUGE_)
      huge += (x * Range::DOWN) * (x * Range::DOWN);
    else if (x < Range::TINY)
      tiny += (x * Range::UP) * (x * Range::UP);
    else
      sum = sum + x * x;
  }

  // The first wins a tie, and a NaN wins over any number.
  __device__ void consider(Reduction reduction, R size, Index where) {
    bool is_better = reduction == Reduction::greatest ? size > huge : size < huge;
    bool is_tied = size == huge || (size != size && huge != huge);
    if (where && (!place || (is_tied ? where < place : is_better || size != size)))
      huge = size, place = where;
  }

  __device__ void merge(Reduction reduction, const Partial &other) {
    if (reduction >= Reduction::greatest)
      return consider(reduction, other.huge, other.place);
    sum = sum + other.sum, tiny += other.tiny, huge += other.huge;
  }

  __device__ R norm() const {
    using Range = Ranges<R>;
    if (huge > 0)
      return sqrt(huge + real(sum) * Range::DOWN * Range::DOWN) / Range::DOWN;
    return hypot(sqrt(real(sum)), sqrt(tiny) / Range::UP);
  }

  __device__ void write(Reduction reduction, void *result, hipDataType type, Index problem) const {
    if (type == HIP_R_32I)
      static_cast<int *>(result)[problem] = place;
    else if (type == HIP_R_64I)
      static_cast<Index *>(result)[problem] = place;
    else if (reduction == Reduction::dot)
      store(result, type, problem, sum);
    else
      store(result, type, problem, reduction == Reduction::norm ? norm() : real(sum));
  }
};

// With several blocks, each leaves its part in `parts`. A second launch of one block then merges `known` of those.
template <class T>
__global__ void __launch_bounds__(THREADS)
    reduction_pass(Index count, Reduction reduction, Matrix x, Matrix y, Partial<T> *parts, int known, void *result,
                   hipDataType type) {
  __shared__ Partial<T> shared[THREADS];
  FOR_EACH_PROBLEM {
    Partial<T> own = {};
    for (int part = threadIdx.x; part < known; part += THREADS)
      own.merge(reduction, parts[problem * known + part]);
    for (Index i = blockIdx.x * THREADS + threadIdx.x; !known && i < x.rows; i += gridDim.x * THREADS) {
      T value = x.get<T>(x.of_problem(problem), i, 0);
      Real<T> size = fabs(real(value)) + fabs(imag(value));
      if (reduction == Reduction::dot)
        own.sum = own.sum + value * y.get<T>(y.of_problem(problem), i, 0);
      else if (reduction == Reduction::magnitudes)
        own.sum = own.sum + size;
      else if (reduction == Reduction::norm)
        own.add_square(real(value)), own.add_square(imag(value));
      else
        own.consider(reduction, size, i + 1);
    }
#pragma nounroll
    for (int half = THREADS / 2; half; half /= 2) {
      shared[threadIdx.x] = own;
      __syncthreads();
      if (threadIdx.x < half)
        own.merge(reduction, shared[threadIdx.x + half]);
      __syncthreads();
    }
    if (threadIdx.x == 0 && gridDim.x > 1)
      parts[problem * gridDim.x + blockIdx.x] = own;
    else if (threadIdx.x == 0)
      own.write(reduction, result, type, problem);
  }
}

} // namespace

void reduce(Call &call, Reduction reduction, const Matrix &x, const Matrix &y, void *result, hipDataType type) {
  with_type(x.type, [&]<class T>(T) {
    int blocks = std::min(blocks_for(x.rows, 64 * THREADS), 1024u);
    Partial<T> *parts = nullptr;
    if (blocks > 1) {
      parts = static_cast<Partial<T> *>(call.temporary(HIP_R_8I, blocks, sizeof *parts).of_problem(0));
      call.launch(reduction_pass<T>, blocks, THREADS, reduction, x, y, parts, 0, result, type);
    }
    call.launch(reduction_pass<T>, 1, THREADS, reduction, x, y, parts, parts ? blocks : 0, result, type);
  });
}

} // namespace blas
