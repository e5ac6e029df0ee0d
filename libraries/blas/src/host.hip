// Hands products to the host's BLAS on a CPU device.
#include "../../host_work.h"
#include "operations.h"
#include <climits>
#include <cstdlib>
#include <dlfcn.h>
#include <optional>
#include <pthread.h>
#include <shared_mutex>
#include <string>

namespace blas {
namespace {

// OpenBLAS ends its threads before each fork, and a product that is under way then waits for them for ever. PoCL forks
// for each kernel that it links. So products share this lock, and a fork takes it first.
std::shared_mutex products;

// Handlers run before a fork in the reverse of their order, so this must follow the opening of the library.
void hold_forks_back() {
  pthread_atfork([] { products.lock(); }, [] { products.unlock(); }, [] { new (&products) std::shared_mutex; });
}

// It is opened privately, and only when it is needed: it starts threads, and the program may link another BLAS.
void *library() {
  static void *const opened = []() -> void * {
    const char *name = getenv("ROSEHIP_HOST_BLAS");
    if (name && !*name)
      return nullptr;
    void *found = dlopen(name ? name : "libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
    if (found)
      hold_forks_back();
    else if (name)
      fprintf(stderr, "rosehip: cannot open ROSEHIP_HOST_BLAS: %s\n", dlerror());
    require(found || !name, HIPBLAS_STATUS_NOT_INITIALIZED);
    return found;
  }();
  return opened;
}

// The Fortran interface, which passes everything by address and is the same in each precision.
template <class T> struct Routines {
  using Size = const int *;
  void (*gemm)(const char *, const char *, Size, Size, Size, const T *, const T *, Size, const T *, Size, const T *,
               T *, Size, size_t, size_t);
  void (*gemv)(const char *, Size, Size, const T *, const T *, Size, const T *, Size, const T *, T *, Size, size_t);

  static const Routines &get() {
    static const Routines found = [] {
      std::string letter(1, "sdcz"[2 * IS_COMPLEX<T> + (sizeof(Real<T>) == 8)]);
      return Routines{decltype(gemm)(dlsym(library(), (letter + "gemm_").c_str())),
                      decltype(gemv)(dlsym(library(), (letter + "gemv_").c_str()))};
    }();
    require(found.gemm && found.gemv, HIPBLAS_STATUS_NOT_INITIALIZED);
    return found;
  }
};

// A matrix as that interface takes it.
struct Layout {
  char operation;
  int step;
};

bool fits(Index size) { return -INT_MAX <= size && size <= INT_MAX; }

std::optional<Layout> layout_of(const Matrix &a) {
  if (!a.is_dense() || is_half(a.type) || !fits(a.down) || !fits(a.across))
    return {};
  // The step along an extent of one is never taken.
  Index across = a.columns == 1 ? a.rows : a.across, down = a.rows == 1 ? a.columns : a.down;
  if (!a.is_conjugated && (a.down == 1 || a.rows == 1) && across >= a.rows)
    return Layout{'N', int(across)};
  if ((a.across == 1 || a.columns == 1) && down >= a.columns)
    return Layout{a.is_conjugated ? 'C' : 'T', int(down)};
  return {};
}

bool is_vector(const Matrix &x) {
  return x.columns == 1 && x.is_dense() && !x.is_conjugated && !is_half(x.type) && x.down != 0 && fits(x.down);
}

// A vector with a negative step is passed by its lowest address.
template <class T> T *start(const Matrix &a, Index problem) {
  return static_cast<T *>(a.of_problem(problem)) + a.position_in_whole(a.top + (a.down < 0 ? a.rows - 1 : 0), a.left);
}

template <class T>
void queue(const Call &call, Factor<T> alpha_, Matrix a, Matrix b, Factor<T> beta_, Matrix c, bool by_vector) {
  auto work = [=, count = call.count, routines = Routines<T>::get()] {
    std::shared_lock running(products);
    T alpha = alpha_.get(), beta = beta_.get();
    int m = c.rows, n = c.columns, k = a.columns;
    Layout first = *layout_of(a);
    for (Index at = 0; at < count; at++) {
      // Not every library keeps a NaN out when its factor is zero.
      if (alpha == T(0) || (by_vector && beta == T(0)))
        for (Index j = 0; j < n; j++)
          for (Index i = 0; i < m; i++)
            accumulate<T>(c, c.of_problem(at), i, j, 0, 0, beta);
      if (alpha == T(0))
        continue;
      if (by_vector) {
        int incx = b.down, incy = c.down;
        bool is_plain = first.operation == 'N';
        routines.gemv(&first.operation, is_plain ? &m : &k, is_plain ? &k : &m, &alpha, start<T>(a, at), &first.step,
                      start<T>(b, at), &incx, &beta, start<T>(c, at), &incy, 1);
      } else {
        Layout second = *layout_of(b), third = *layout_of(c);
        routines.gemm(&first.operation, &second.operation, &m, &n, &k, &alpha, start<T>(a, at), &first.step,
                      start<T>(b, at), &second.step, &beta, start<T>(c, at), &third.step, 1, 1);
      }
    }
  };
  check(run_on_host(call.handle.stream, work));
}

// Whether dense copies of operands that the library cannot read would pay for themselves. A graph is spared them.
bool is_worth_copying(const Call &call, const Matrix &a, const Matrix &c) {
  double m = c.rows, n = c.columns, k = a.columns;
  return std::min({m, n, k}) >= 8 && m * n * k >= 1 << 18 && (m * k + k * n + m * n) * call.count <= 1 << 28 &&
         !call.capture();
}

} // namespace

bool multiply_on_host(Call &call, Scalar alpha, const Matrix &a, const Matrix &b, Scalar beta, const Matrix &c) {
  if (!call.handle.is_host || !fits(c.rows) || !fits(c.columns) || !fits(a.columns) || !library())
    return false;
  bool by_vector = layout_of(a) && is_vector(b) && is_vector(c);
  std::optional<Layout> result = layout_of(c);
  if (!by_vector && result && result->operation == 'T')
    return multiply_on_host(call, alpha, b.transposed(), a.transposed(), beta, c.transposed());
  if (by_vector || (layout_of(a) && layout_of(b) && result)) {
    with_type(c.type, [&]<class T>(T) { queue<T>(call, alpha.as<T>(), a, b, beta.as<T>(), c, by_vector); });
    return true;
  }
  // A zero on the device would promise that A and B are not read.
  if (alpha.is_on_device || !is_worth_copying(call, a, c))
    return false;
  Matrix first = layout_of(a) ? a : copy_of(call, a), second = layout_of(b) ? b : copy_of(call, b);
  if (result)
    return multiply_on_host(call, alpha, first, second, beta, c);
  Matrix product = call.temporary(working_type(c.type), c.rows, c.columns);
  multiply_on_host(call, 1, first, second, 0, product);
  combine(call, alpha, product, beta, c, c);
  return true;
}

} // namespace blas
