// What transforms a dense batch of complex arrays. Every other layout is copied to that one and back.
#pragma once

#include <hipfft/hipfft.h>
#include <memory>

namespace fft {

// A call fails by throwing its result.
inline void require(bool holds, hipfftResult result = HIPFFT_INVALID_VALUE) {
  if (!holds)
    throw result;
}

inline void check(hipError_t error) {
  require(error != hipErrorOutOfMemory, HIPFFT_ALLOC_FAILED);
  require(error == hipSuccess, HIPFFT_EXEC_FAILED);
}

struct Shape {
  // The slowest axis is first.
  size_t lengths[3], rank, batch;
  bool is_double;

  size_t elements() const {
    size_t count = batch;
    for (size_t axis = 0; axis < rank; axis++)
      count *= lengths[axis];
    return count;
  }
  size_t bytes() const { return elements() * (is_double ? 16 : 8); }
};

struct Engine {
  virtual ~Engine() = default;
  // Queues the transform, unscaled. `from` is either `to`, or is left as it was.
  virtual void run(void *from, void *to, bool is_inverse, hipStream_t stream) = 0;
};

std::unique_ptr<Engine> host_engine(const Shape &shape);
std::unique_ptr<Engine> device_engine(const Shape &shape);

} // namespace fft
