// A caller's arrays, and the copies between them and a dense batch.
#pragma once

#include "engine.h"

namespace fft {

// The transform of real data is its own conjugate mirror, so only half of its last axis is kept.
enum class Content { complex, real, half };

// Element (i, j, k) of a problem is at `problem * distance + i * steps[0] + j * steps[1] + k * steps[2]`. A lower rank
// uses the last axes.
struct Layout {
  Content content;
  size_t distance, steps[3];
};

void gather(const Shape &shape, const Layout &layout, void *array, void *dense, hipStream_t stream);
void scatter(const Shape &shape, const Layout &layout, void *array, void *dense, double scale, hipStream_t stream);

} // namespace fft
