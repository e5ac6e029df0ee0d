// It is built with -O3 -march=native -fopenmp, and no other flag.
#include "loops.h"
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#define PARALLEL _Pragma("omp parallel for")
#define SUMMING _Pragma("omp simd reduction(+ : sum)")

namespace {

constexpr int BLOCK = 256, TILE = 32, RADIUS = 2;
using Half = _Float16;
using Byte = signed char;
using In = const float *;

int threads;

void saxpy(float *out, In x, In y, float a, int n) { PARALLEL for (int i = 0; i < n; i++) out[i] = a * x[i] + y[i]; }

void strided_saxpy(float *out, In x, In y, float a, int stride) {
  PARALLEL for (int i = 0; i < threads; i++) out[i * stride] = a * x[i * stride] + y[i * stride];
}

void rgb_to_grey(unsigned char *grey, const unsigned char *rgb, int n) {
  PARALLEL for (long i = 0; i < n; i++) grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

void stencil_2d(float *out, In in, int width, int height) {
  PARALLEL for (int y = 1; y < height - 1; y++) {
    for (int at = y * width + 1; at < (y + 1) * width - 1; at++)
      out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
  }
}

float normal_cdf(float d) {
  float k = 1 / (1 + 0.2316419f * std::abs(d));
  float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * std::exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(float *out, In spot, In strike, In years, int n) {
  const float rate = 0.02f, volatility = 0.3f;
  PARALLEL for (int i = 0; i < n; i++) {
    float spread = volatility * std::sqrt(years[i]);
    float d = (std::log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    out[i] = spot[i] * normal_cdf(d) - strike[i] * std::exp(-rate * years[i]) * normal_cdf(d - spread);
  }
}

void trigonometry(float *out, In in, int n) {
  PARALLEL for (int i = 0; i < n; i++) out[i] = std::sin(3 * in[i]) * std::cos(in[i]) + std::tanh(in[i]);
}

void n_body(float *pull, In bodies, int n) {
  PARALLEL for (int i = 0; i < n; i++) {
    float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2], ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+ : ax, ay, az)
    for (int j = 0; j < n; j++) {
      float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
      float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float strength = bodies[4 * j + 3] * inverse * inverse * inverse;
      ax += dx * strength, ay += dy * strength, az += dz * strength;
    }
    pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az;
  }
}

void sparse_product(float *out, const int *starts, const int *columns, In values, In x, int rows) {
  PARALLEL for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
      sum += values[k] * x[columns[k]];
    out[row] = sum;
  }
}

void mandelbrot(int *out, int side) {
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++) {
      float cx = -2.0f + 2.5f * column / side, cy = -1.25f + 2.5f * row / side, x = 0, y = 0;
      int steps = 0;
      for (; steps < 128 && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
      }
      out[row * side + column] = steps;
    }
}

void binary_search(int *out, const int *keys, int n, const int *sorted, int length) {
  PARALLEL for (int i = 0; i < n; i++) out[i] = std::lower_bound(sorted, sorted + length, keys[i]) - sorted;
}

void block_sums(float *sums, In in, int n) {
  PARALLEL for (int start = 0; start < n; start += BLOCK) {
    float sum = 0;
    int end = std::min(start + BLOCK, n);
    SUMMING for (int i = start; i < end; i++) sum += in[i];
    sums[start / BLOCK] = sum;
  }
}

void block_scans(int *out, const int *in) {
  PARALLEL for (int start = 0; start < threads; start += BLOCK)
      std::partial_sum(in + start, in + start + BLOCK, out + start);
}

void histogram(int *bins, const unsigned char *in, int n) {
#pragma omp parallel for reduction(+ : bins[ : BLOCK])
  for (int i = 0; i < n; i++)
    bins[in[i]]++;
}

void tiled_product(float *c, In a, In b, int n) {
  PARALLEL for (int row = 0; row < n; row++) {
    std::fill_n(c + row * n, n, 0.0f);
    for (int k = 0; k < n; k++) {
      float left = a[row * n + k];
      for (int column = 0; column < n; column++)
        c[row * n + column] += left * b[k * n + column];
    }
  }
}

void transpose(float *out, In in, int n) {
  PARALLEL for (int top = 0; top < n; top += TILE) {
    for (int left = 0; left < n; left += TILE)
      for (int y = top; y < top + TILE; y++)
        for (int x = left; x < left + TILE; x++)
          out[y * n + x] = in[x * n + y];
  }
}

void tiled_convolution(float *out, In in, In weights, int n) {
  PARALLEL for (int y = 0; y < n; y++) {
    std::fill_n(out + y * n, n, 0.0f);
    for (int dy = std::max(-RADIUS, -y); dy <= std::min(RADIUS, n - 1 - y); dy++)
      for (int dx = -RADIUS; dx <= RADIUS; dx++) {
        float weight = weights[(dy + RADIUS) * (2 * RADIUS + 1) + dx + RADIUS];
        for (int x = std::max(0, -dx); x < std::min(n, n - dx); x++)
          out[y * n + x] += weight * in[(y + dy) * n + x + dx];
      }
  }
}

void row_softmax(float *out, In in, int width) {
  PARALLEL for (int row = 0; row < threads / BLOCK; row++) {
    int start = row * width;
    float peak = *std::max_element(in + start, in + start + width), sum = 0;
    for (int i = start; i < start + width; i++)
      sum += out[i] = std::exp(in[i] - peak);
    for (int i = start; i < start + width; i++)
      out[i] *= 1 / sum;
  }
}

void block_sorts(int *out, const int *in) {
  PARALLEL for (int start = 0; start < threads; start += BLOCK)
      std::sort(out + start, std::copy_n(in + start, BLOCK, out + start));
}

void half_product(float *out, const Half *matrix, In x, int width) {
  PARALLEL for (int row = 0; row < threads / 32; row++) {
    float sum = 0;
    SUMMING for (int i = 0; i < width; i++) sum += float(matrix[row * width + i]) * x[i];
    out[row] = sum;
  }
}

void byte_product(int *out, const Byte *matrix, const Byte *x, int words) {
  PARALLEL for (int row = 0; row < threads / 32; row++) out[row] =
      std::inner_product(x, x + 4 * words, matrix + 4 * words * row, 0);
}

struct Group {
  Half scale;
  Byte bytes[32];
};

void quantised_product(float *out, const Group *matrix, const Byte *x, int groups) {
  PARALLEL for (int row = 0; row < threads / 32; row++) {
    float sum = 0;
    for (int i = 0; i < groups; i++) {
      const Group &group = matrix[row * groups + i];
      sum += float(group.scale) * std::inner_product(group.bytes, group.bytes + 32, x + 32 * i, 0);
    }
    out[row] = sum;
  }
}

void half_arithmetic(Half *out, const Half *x, const Half *y) {
  PARALLEL for (int i = 0; i < threads; i++) out[i] = Half(x[i] * y[i]) + x[i];
}

void move_particles(float *out, In positions, In speeds, float step) {
  saxpy(out, speeds, positions, step, 4 * threads);
}

void normalise(float *out, In in) {
  PARALLEL for (int i = 0; i < threads; i++) {
    float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2], scale = 1 / std::sqrt(x * x + y * y + z * z);
    out[3 * i] = x * scale, out[3 * i + 1] = y * scale, out[3 * i + 2] = z * scale;
  }
}

void add_bias(float *out, In in, In bias, int area, int channels) {
  PARALLEL for (int plane = 0; plane < threads / area; plane++) {
    float own = bias[plane % channels];
    for (int i = plane * area; i < (plane + 1) * area; i++)
      out[i] = in[i] + own;
  }
}

void column_dot(float *sums, In x, In y, int share) {
  PARALLEL for (int block = 0; block < threads / BLOCK; block++) {
    float sum = 0;
    SUMMING for (int i = block * share; i < (block + 1) * share; i++) sum += x[i] * y[i];
    sums[block] = sum;
  }
}

template <class... Parameters> std::function<void(void **)> taking(void (*loop)(Parameters...)) {
  return [loop](void **arguments) { std::apply(loop, std::tuple{*static_cast<Parameters *>(*arguments++)...}); };
}

#define SAME(name) {#name, taking(name)}

const std::map<std::string, std::function<void(void **)>> LOOPS = {
    {"guarded_saxpy", taking(saxpy)},
    {"grid_stride_triad", taking(saxpy)},
    {"tree_reduction", taking(block_sums)},
    {"shuffle_reduction", taking(block_sums)},
    {"shared_scan", taking(block_scans)},
    {"shuffle_scan", taking(block_scans)},
    {"bitonic_sort", taking(block_sorts)},
    SAME(rgb_to_grey),
    SAME(stencil_2d),
    SAME(black_scholes),
    SAME(trigonometry),
    SAME(n_body),
    SAME(sparse_product),
    SAME(mandelbrot),
    SAME(binary_search),
    SAME(histogram),
    SAME(tiled_product),
    SAME(transpose),
    SAME(tiled_convolution),
    SAME(row_softmax),
    SAME(half_product),
    SAME(byte_product),
    SAME(quantised_product),
    SAME(half_arithmetic),
    SAME(move_particles),
    SAME(normalise),
    SAME(add_bias),
    SAME(strided_saxpy),
    SAME(column_dot),
};

} // namespace

void run_loop(const std::string &name, void **arguments, int count) {
  threads = count;
  LOOPS.at(name)(arguments);
}
