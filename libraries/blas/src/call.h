// What one call runs with: its handle, its stream, its scratch memory, and how it fails.
#pragma once

#include "matrix.h"
#include <algorithm>
#include <hipblas/hipblas.h>
#include <vector>

namespace blas {

struct Handle {
  hipStream_t stream = nullptr;
  hipblasPointerMode_t pointer_mode = HIPBLAS_POINTER_MODE_HOST;
  hipblasMath_t math_mode = HIPBLAS_DEFAULT_MATH;
  hipblasAtomicsMode_t atomics_mode = HIPBLAS_ATOMICS_NOT_ALLOWED;
  // The device is a CPU, whose memory the host can use.
  bool is_host = false;
};

// A routine fails by throwing its status, and checks every argument before it queues anything.
inline void require(bool holds, hipblasStatus_t status = HIPBLAS_STATUS_INVALID_VALUE) {
  if (!holds)
    throw status;
}

inline void check(hipError_t error) {
  require(error != hipErrorOutOfMemory, HIPBLAS_STATUS_ALLOC_FAILED);
  require(error == hipSuccess, HIPBLAS_STATUS_EXECUTION_FAILED);
}

inline unsigned blocks_for(Index count, Index each) { return std::min<Index>((count - 1) / each + 1, 65535); }

class Call {
public:
  const Handle &handle;
  // The problems in the batch.
  const Index count;

  Call(const Handle &handle, Index count) : handle(handle), count(count) {}
  Call(const Call &) = delete;

  ~Call() {
    for (void *memory : scratch)
      (void)hipFreeAsync(memory, handle.stream);
  }

  bool points_to_host() const { return handle.pointer_mode == HIPBLAS_POINTER_MODE_HOST; }

  // Gives the graph that the stream is being captured into, or null.
  hipGraph_t capture() const {
    hipStreamCaptureStatus status;
    hipGraph_t graph = nullptr;
    check(hipStreamGetCaptureInfo_v2(handle.stream, &status, nullptr, &graph, nullptr, nullptr));
    return status == hipStreamCaptureStatusActive ? graph : nullptr;
  }

  // A dense matrix for each problem, which lasts until this call's work is done.
  Matrix temporary(hipDataType type, Index rows, Index columns) {
    Index each = 0, bytes = 0;
    bool is_too_large = __builtin_mul_overflow(rows, columns, &each) || __builtin_mul_overflow(each, count, &bytes) ||
                        __builtin_mul_overflow(bytes, bytes_of(type), &bytes);
    require(!is_too_large, HIPBLAS_STATUS_ALLOC_FAILED);
    void *memory;
    check(hipMallocAsync(&memory, bytes, handle.stream));
    scratch.push_back(memory);
    return {memory, type, rows, columns, 1, rows, 0, each};
  }

  // Each kernel strides over whatever its grid does not cover. The problems lie along z.
  template <class... Parameters>
  void launch(void (*kernel)(Index, Parameters...), dim3 grid, dim3 block,
              std::type_identity_t<Parameters>... values) const {
    void *arguments[] = {const_cast<Index *>(&count), &values...};
    grid.z = blocks_for(count, 1);
    check(hipLaunchKernel(reinterpret_cast<void *>(kernel), grid, block, arguments, 0, handle.stream));
  }

private:
  std::vector<void *> scratch;
};

#define FOR_EACH_PROBLEM for (Index problem = blockIdx.z; problem < count; problem += gridDim.z)

template <class Action> __global__ void each_element(Index count, Index rows, Index columns, Action action) {
  FOR_EACH_PROBLEM
  for (Index j = blockIdx.y * blockDim.y + threadIdx.y; j < columns; j += gridDim.y * blockDim.y)
    for (Index i = blockIdx.x * blockDim.x + threadIdx.x; i < rows; i += gridDim.x * blockDim.x)
      action(problem, i, j);
}

// Calls `action(problem, i, j)` on the device. With `in_order`, one thread takes each problem's elements in turn.
template <class Action>
void for_each(const Call &call, Index rows, Index columns, Action action, bool in_order = false) {
  dim3 block = in_order ? dim3(1) : rows >= 128 || columns == 1 ? dim3(256) : dim3(16, 16);
  dim3 grid = in_order ? dim3(1) : dim3(blocks_for(rows, block.x), blocks_for(columns, block.y));
  call.launch(each_element<Action>, grid, block, rows, columns, action);
}

// A vector with a step of zero is one element, which each update must see as the last one left it.
inline bool is_one_element(const Matrix &vector) { return vector.down == 0 && vector.rows > 1; }

} // namespace blas
