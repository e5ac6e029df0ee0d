// Routines on vectors. As in every BLAS, a size that is not positive is no error.
#include "routines.h"
#include <cstring>

namespace blas {
namespace {

bool has_elements(const Call &call, Index n) { return n > 0 && call.count > 0; }

Matrix given_column(Array x, Index n) {
  require(x.data);
  return column(x, n);
}

Matrix values(Array x) {
  x.step = 1;
  return given_column(x, 1);
}

// With no elements the result is zero. One for the host waits, and so cannot be captured.
void reduce_to(Call &call, Reduction reduction, Index n, Array x, Array y, bool conjugates, Pointer result) {
  if (call.count <= 0)
    return;
  require(result.data);
  void *target = const_cast<void *>(result.data);
  size_t bytes = call.count * bytes_of(result.type);
  if (n <= 0)
    return call.points_to_host() ? void(memset(target, 0, bytes))
                                 : check(hipMemsetAsync(target, 0, bytes, call.handle.stream));
  Matrix first = given_column(x, n).conjugated(conjugates), second = given_column(y, n);
  if (!call.points_to_host())
    return reduce(call, reduction, first, second, target, result.type);
  require(!call.capture(), HIPBLAS_STATUS_NOT_SUPPORTED);
  void *on_device = call.temporary(result.type, 1, 1).of_problem(0);
  reduce(call, reduction, first, second, on_device, result.type);
  check(hipMemcpyAsync(target, on_device, bytes, hipMemcpyDeviceToHost, call.handle.stream));
  check(hipStreamSynchronize(call.handle.stream));
}

} // namespace

void measure(Call &call, Index n, Array x, Pointer result, Reduction reduction) {
  reduce_to(call, reduction, x.step > 0 ? n : 0, x, x, false, result);
}

void dot(Call &call, Index n, Array x, Array y, Pointer result, bool conjugates) {
  reduce_to(call, Reduction::dot, n, x, y, conjugates, result);
}

void axpy(Call &call, Index n, Pointer alpha, Array x, Array y) {
  if (has_elements(call, n) && !scalar(call, alpha).is(0))
    combine(call, scalar(call, alpha), given_column(x, n), 1, given_column(y, n), column(y, n));
}

void copy(Call &call, Index n, Array x, Array y) {
  if (has_elements(call, n))
    combine(call, 1, given_column(x, n), 0, {}, given_column(y, n));
}

void swap(Call &call, Index n, Array x, Array y) {
  if (has_elements(call, n))
    exchange(call, given_column(x, n), given_column(y, n));
}

void scal(Call &call, Index n, Pointer alpha, Array x) {
  if (has_elements(call, n) && x.step > 0)
    scale(call, scalar(call, alpha), given_column(x, n));
}

void rot(Call &call, Index n, Array x, Array y, Pointer c, Pointer s) {
  if (has_elements(call, n))
    rotate(call, given_column(x, n), given_column(y, n), scalar(call, c), scalar(call, s));
}

void rotg(Call &call, Array a, Array b, Array c, Array s) {
  if (call.count > 0)
    make_rotation(call, values(a), values(b), values(c), values(s));
}

void rotm(Call &call, Index n, Array x, Array y, Array parameters) {
  if (has_elements(call, n))
    rotate_modified(call, given_column(x, n), given_column(y, n), values(parameters));
}

void rotmg(Call &call, Array d1, Array d2, Array x1, Array y1, Array parameters) {
  if (call.count > 0)
    make_modified_rotation(call, values(d1), values(d2), values(x1), values(y1), values(parameters));
}

} // namespace blas
