// A plan: what a caller asked for, checked, with the engine and the memory that run it.
#pragma once

#include "layouts.h"
#include <optional>

namespace fft {

// One side of `hipfftPlanMany`. With no `embedding` the array is dense, and the rest is ignored.
struct Side {
  const long long *embedding = nullptr;
  long long stride = 1, distance = 0;
};

struct Request {
  int rank;
  const long long *lengths;
  Side in, out;
  hipfftType type;
  long long batch;
};

struct Problem {
  hipfftType type;
  Shape shape;
  std::optional<Layout> in, out;

  explicit Problem(const Request &request);
  bool is_complex() const { return type == HIPFFT_C2C || type == HIPFFT_Z2Z; }
  bool ends_real() const { return type == HIPFFT_C2R || type == HIPFFT_Z2D; }

  // A dense real array has its rows padded to the complex ones' when the transform is in place.
  Layout layout(bool is_input, bool in_place) const;

  // The engine can work on the caller's own arrays.
  bool is_direct() const;
  size_t work_bytes() const { return is_direct() ? 0 : shape.bytes(); }
};

} // namespace fft

struct hipfftHandle_t {
  std::optional<fft::Problem> problem;
  std::unique_ptr<fft::Engine> engine;
  hipStream_t stream = nullptr;
  double scale = 1;
  bool allocates = true;
  void *work = nullptr;
  std::shared_ptr<void> own_work;

  size_t make(const fft::Request &request);
  void execute(hipfftType type, void *in, void *out, int direction);
};
