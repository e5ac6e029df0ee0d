// Handles, their settings, and copies between the host and the device.
#include "../../host_work.h"
#include "call.h"
#include <new>

using blas::Handle;

namespace {

template <class T> hipblasStatus_t get(hipblasHandle_t handle, T Handle::*setting, T *value) {
  if (!handle || !value)
    return handle ? HIPBLAS_STATUS_INVALID_VALUE : HIPBLAS_STATUS_NOT_INITIALIZED;
  *value = static_cast<Handle *>(handle)->*setting;
  return HIPBLAS_STATUS_SUCCESS;
}

template <class T> hipblasStatus_t set(hipblasHandle_t handle, T Handle::*setting, T value, bool is_known = true) {
  if (!handle || !is_known)
    return handle ? HIPBLAS_STATUS_INVALID_ENUM : HIPBLAS_STATUS_NOT_INITIALIZED;
  static_cast<Handle *>(handle)->*setting = value;
  return HIPBLAS_STATUS_SUCCESS;
}

// A vector is one row. With no stream the copy waits.
hipblasStatus_t transfer(int rows, int columns, int size, const void *from, int lda, void *to, int ldb,
                         const hipStream_t *stream) {
  if (rows == 0 || columns == 0)
    return HIPBLAS_STATUS_SUCCESS;
  if (rows < 0 || columns < 0 || size <= 0 || lda < rows || ldb < rows || !from || !to)
    return HIPBLAS_STATUS_INVALID_VALUE;
  size_t width = size_t(rows) * size, height = columns, from_pitch = size_t(lda) * size, to_pitch = size_t(ldb) * size;
  hipError_t error;
  if (lda == rows && ldb == rows)
    error = stream ? hipMemcpyAsync(to, from, width * height, hipMemcpyDefault, *stream)
                   : hipMemcpy(to, from, width * height, hipMemcpyDefault);
  else if (stream)
    error = hipMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, hipMemcpyDefault, *stream);
  else
    error = hipMemcpy2D(to, to_pitch, from, from_pitch, width, height, hipMemcpyDefault);
  return error == hipSuccess ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_MAPPING_ERROR;
}

} // namespace

hipblasStatus_t hipblasCreate(hipblasHandle_t *handle) {
  if (!handle)
    return HIPBLAS_STATUS_HANDLE_IS_NULLPTR;
  Handle settings;
  if (device_is_host(settings.is_host) != hipSuccess)
    return HIPBLAS_STATUS_NOT_INITIALIZED;
  *handle = new (std::nothrow) Handle(settings);
  return *handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_ALLOC_FAILED;
}

hipblasStatus_t hipblasDestroy(hipblasHandle_t handle) {
  delete static_cast<Handle *>(handle);
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}

hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream) {
  return set(handle, &Handle::stream, stream);
}
hipblasStatus_t hipblasGetStream(hipblasHandle_t handle, hipStream_t *stream) {
  return get(handle, &Handle::stream, stream);
}

#define MODE(Name, Type, member, last)                                                                                 \
  hipblasStatus_t hipblasSet##Name(hipblasHandle_t handle, Type mode) {                                                \
    return set(handle, &Handle::member, mode, unsigned(mode) <= last);                                                 \
  }                                                                                                                    \
  hipblasStatus_t hipblasGet##Name(hipblasHandle_t handle, Type *mode) { return get(handle, &Handle::member, mode); }
MODE(PointerMode, hipblasPointerMode_t, pointer_mode, HIPBLAS_POINTER_MODE_DEVICE)
MODE(MathMode, hipblasMath_t, math_mode, HIPBLAS_TENSOR_OP_MATH)
MODE(AtomicsMode, hipblasAtomicsMode_t, atomics_mode, HIPBLAS_ATOMICS_ALLOWED)

hipblasStatus_t hipblasSetWorkspace(hipblasHandle_t handle, void *, size_t) {
  return handle ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_NOT_INITIALIZED;
}

#define TRANSFERS(Verb)                                                                                                \
  hipblasStatus_t hipblas##Verb##Vector(int n, int size, const void *x, int incx, void *y, int incy) {                 \
    return transfer(1, n, size, x, incx, y, incy, nullptr);                                                            \
  }                                                                                                                    \
  hipblasStatus_t hipblas##Verb##VectorAsync(int n, int size, const void *x, int incx, void *y, int incy,              \
                                             hipStream_t stream) {                                                     \
    return transfer(1, n, size, x, incx, y, incy, &stream);                                                            \
  }                                                                                                                    \
  hipblasStatus_t hipblas##Verb##Matrix(int rows, int columns, int size, const void *A, int lda, void *B, int ldb) {   \
    return transfer(rows, columns, size, A, lda, B, ldb, nullptr);                                                     \
  }                                                                                                                    \
  hipblasStatus_t hipblas##Verb##MatrixAsync(int rows, int columns, int size, const void *A, int lda, void *B,         \
                                             int ldb, hipStream_t stream) {                                            \
    return transfer(rows, columns, size, A, lda, B, ldb, &stream);                                                     \
  }
TRANSFERS(Set)
TRANSFERS(Get)

const char *hipblasStatusToString(hipblasStatus_t status) {
  static const char *const NAMES[] = {
      "HIPBLAS_STATUS_SUCCESS",           "HIPBLAS_STATUS_NOT_INITIALIZED", "HIPBLAS_STATUS_ALLOC_FAILED",
      "HIPBLAS_STATUS_INVALID_VALUE",     "HIPBLAS_STATUS_MAPPING_ERROR",   "HIPBLAS_STATUS_EXECUTION_FAILED",
      "HIPBLAS_STATUS_INTERNAL_ERROR",    "HIPBLAS_STATUS_NOT_SUPPORTED",   "HIPBLAS_STATUS_ARCH_MISMATCH",
      "HIPBLAS_STATUS_HANDLE_IS_NULLPTR", "HIPBLAS_STATUS_INVALID_ENUM",    "HIPBLAS_STATUS_UNKNOWN",
  };
  return unsigned(status) < std::size(NAMES) ? NAMES[status] : "<undefined hipblasStatus_t value>";
}
