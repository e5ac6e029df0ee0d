#include "layouts.h"
#include <algorithm>
#include <hip/hip_runtime.h>

namespace fft {
namespace {

// A block's threads lie along the last axis, and along the lines of all the others.
template <class R>
__global__ void copy(ulong3 size, size_t lines, Layout layout, R *array, HIP_vector_type<R, 2> *dense, R scale,
                     bool gathers) {
  auto pairs = reinterpret_cast<HIP_vector_type<R, 2> *>(array);
  for (size_t line = blockIdx.y * blockDim.y + threadIdx.y; line < lines; line += gridDim.y * blockDim.y) {
    size_t j = line % size.y, i = line / size.y % size.x, start = line / size.y / size.x * layout.distance;
    auto place = [&](size_t i, size_t j, size_t k) {
      return start + i * layout.steps[0] + j * layout.steps[1] + k * layout.steps[2];
    };
    for (size_t k = blockIdx.x * blockDim.x + threadIdx.x; k < size.z; k += gridDim.x * blockDim.x) {
      auto &own = dense[line * size.z + k];
      bool is_mirrored = layout.content == Content::half && 2 * k > size.z;
      size_t at = is_mirrored ? place(i ? size.x - i : 0, j ? size.y - j : 0, size.z - k) : place(i, j, k);
      if (gathers && layout.content == Content::real)
        own = {array[at], 0};
      else if (gathers)
        own = {pairs[at].x, is_mirrored ? -pairs[at].y : pairs[at].y};
      else if (layout.content == Content::real)
        array[at] = own.x * scale;
      else if (!is_mirrored)
        pairs[at] = own * scale;
    }
  }
}

template <class R>
void launch(const Shape &shape, Layout layout, void *array, void *dense, R scale, bool gathers, hipStream_t stream) {
  auto length = [&](size_t from_last) {
    return from_last < shape.rank ? shape.lengths[shape.rank - 1 - from_last] : 1;
  };
  ulong3 size(length(2), length(1), length(0));
  size_t lines = shape.elements() / size.z;
  dim3 block = size.z >= 128 ? dim3(128) : dim3(16, 8);
  auto blocks = [](size_t count, size_t each) { return unsigned(std::min<size_t>((count - 1) / each + 1, 65535)); };
  void *arguments[] = {&size, &lines, &layout, &array, &dense, &scale, &gathers};
  dim3 grid(blocks(size.z, 8 * block.x), blocks(lines, block.y));
  check(hipLaunchKernel(reinterpret_cast<void *>(copy<R>), grid, block, arguments, 0, stream));
}

} // namespace

void gather(const Shape &shape, const Layout &layout, void *array, void *dense, hipStream_t stream) {
  shape.is_double ? launch<double>(shape, layout, array, dense, 1, true, stream)
                  : launch<float>(shape, layout, array, dense, 1, true, stream);
}

void scatter(const Shape &shape, const Layout &layout, void *array, void *dense, double scale, hipStream_t stream) {
  shape.is_double ? launch<double>(shape, layout, array, dense, scale, false, stream)
                  : launch<float>(shape, layout, array, dense, scale, false, stream);
}

} // namespace fft
