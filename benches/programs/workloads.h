// Each kernel's data, launch shape and expected result. The shapes are those that people write for GPUs.
#pragma once
#include "race.h"
#include "../kernels/idioms.h"
#include "../kernels/independent.h"
#include <numeric>
#include <random>

namespace {

constexpr int MILLION = 1 << 20;

std::minstd_rand engine;

template <class T> std::vector<T> random(size_t n, double low, double high) {
  std::vector<T> values(n);
  for (T &value : values)
    value = T(low + (high - low) * (engine() / 2147483648.0));
  return values;
}

template <class F> auto tabulate(int n, F element) {
  std::vector<decltype(element(0))> values(n);
  for (int i = 0; i < n; i++)
    values[i] = element(i);
  return values;
}

// The output of a kernel that applies `algorithm` to each block's part of the input.
template <class F> Output<int> by_block(std::vector<int> values, F algorithm) {
  for (auto block = values.begin(); block != values.end(); block += BLOCK)
    algorithm(block, block + BLOCK);
  return {values};
}

Shape line(int n) { return {dim3((n + BLOCK - 1) / BLOCK), dim3(BLOCK)}; }
Shape square(int side) { return {dim3((side + TILE - 1) / TILE, (side + TILE - 1) / TILE), dim3(TILE, TILE)}; }

template <auto kernel, bool strides> void race_saxpy(Race &race) {
  int n = 8'000'001;
  auto x = random<float>(n, -1, 1), y = random<float>(n, -1, 1);
  Output<float> out{tabulate(n, [&](int i) { return 2.5f * x[i] + y[i]; }), 1e-6};
  race.run(kernel, strides ? line(1024 * BLOCK) : line(n), Bound::Memory, out, x, y, 2.5f, n);
}

void race_grey(Race &race) {
  int n = 16'000'001;
  auto rgb = random<unsigned char>(3 * n, 0, 256);
  auto grey = [&](int i) -> unsigned char {
    return (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
  };
  race.run(rgb_to_grey, line(n), Bound::Memory, Output<unsigned char>{tabulate(n, grey)}, rgb, n);
}

void race_stencil(Race &race) {
  int n = 3000;
  auto in = random<float>(n * n, 0, 1);
  Output<float> out{std::vector<float>(n * n), 1e-6};
  for (int y = 1; y < n - 1; y++)
    for (int at = y * n + 1; at < y * n + n - 1; at++)
      out.expected[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
  race.run(stencil_2d, square(n), Bound::Memory, out, in, n, n);
}

void race_options(Race &race) {
  int n = 2'000'000;
  auto spot = random<float>(n, 5, 30), strike = random<float>(n, 1, 100), years = random<float>(n, 0.25, 10);
  Output<float> out{tabulate(n, [&](int i) { return call_price(spot[i], strike[i], years[i]); }), 1e-5};
  race.run(black_scholes, line(n), Bound::Compute, out, spot, strike, years, n);
}

void race_trigonometry(Race &race) {
  int n = 2'000'000;
  auto in = random<float>(n, -4, 4);
  race.run(trigonometry, line(n), Bound::Compute, Output<float>{tabulate(n, [&](int i) { return wave(in[i]); }), 1e-5},
           in, n);
}

void race_bodies(Race &race) {
  int n = 4096;
  auto bodies = random<float>(4 * n, 0, 1);
  Output<float> out{std::vector<float>(3 * n), 1e-4};
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      const float *own = &bodies[4 * i], *other = &bodies[4 * j];
      float apart[] = {other[0] - own[0], other[1] - own[1], other[2] - own[2]};
      float square = std::inner_product(apart, apart + 3, apart, 0.01f);
      for (int axis = 0; axis < 3; axis++)
        out.expected[3 * i + axis] += apart[axis] * other[3] / (square * std::sqrt(square));
    }
  race.run(n_body, line(n), Bound::Compute, out, bodies, n);
}

// Rows of 1 to 31 entries, within a band round the diagonal.
void race_sparse(Race &race) {
  int rows = 500'000;
  std::vector<int> starts{0}, columns;
  for (int row = 0; row < rows; row++) {
    for (int entry = engine() % 31; entry >= 0; entry--)
      columns.push_back((row + engine() % 2000) % rows);
    starts.push_back(columns.size());
  }
  auto values = random<float>(columns.size(), -1, 1), x = random<float>(rows, -1, 1);
  Output<float> out{std::vector<float>(rows), 1e-5};
  for (int row = 0; row < rows; row++)
    for (int k = starts[row]; k < starts[row + 1]; k++)
      out.expected[row] += values[k] * x[columns[k]];
  race.run(sparse_product, line(rows), Bound::Memory, out, starts, columns, values, x, rows);
}

void race_mandelbrot(Race &race) {
  int side = 1000;
  Output<int> out{tabulate(side * side, [&](int i) { return escape_time(i % side, i / side, side); }), 0, 0.005};
  race.run(mandelbrot, square(side), Bound::Compute, out, side);
}

void race_search(Race &race) {
  int n = 1'000'000, length = 50'000;
  auto keys = random<int>(n, 0, 1e9), sorted = random<int>(length, 0, 1e9);
  std::sort(sorted.begin(), sorted.end());
  auto place = [&](int i) { return int(std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin()); };
  race.run(binary_search, line(n), Bound::Compute, Output<int>{tabulate(n, place)}, keys, n, sorted, length);
}

template <auto kernel> void race_reduction(Race &race) {
  int n = 8'000'001;
  auto in = random<float>(n, 0, 1);
  Output<float> out{std::vector<float>(line(n).grid.x), 1e-5};
  for (int i = 0; i < n; i++)
    out.expected[i / BLOCK] += in[i];
  race.run(kernel, line(n), Bound::Memory, out, in, n);
}

template <auto kernel> void race_scan(Race &race) {
  auto in = random<int>(6 * MILLION, -100, 100);
  auto out = by_block(in, [](auto first, auto last) { std::partial_sum(first, last, first); });
  race.run(kernel, line(in.size()), Bound::Memory, out, in);
}

void race_histogram(Race &race) {
  int n = 16'000'000;
  auto in = random<unsigned char>(n, 0, 256);
  Output<int> out{std::vector<int>(BLOCK)};
  for (unsigned char value : in)
    out.expected[value]++;
  race.run(histogram, line(1024 * BLOCK), Bound::Compute, out, in, n);
}

void race_product(Race &race) {
  int n = 512;
  auto a = random<float>(n * n, -1, 1), b = random<float>(n * n, -1, 1);
  Output<float> out{std::vector<float>(n * n), 1e-5};
  for (int row = 0; row < n; row++)
    for (int k = 0; k < n; k++)
      for (int column = 0; column < n; column++)
        out.expected[row * n + column] += a[row * n + k] * b[k * n + column];
  race.run(tiled_product, square(n), Bound::Compute, out, a, b, n);
}

void race_transpose(Race &race) {
  int n = 3008;
  auto in = random<float>(n * n, 0, 1);
  Output<float> out{tabulate(n * n, [&](int i) { return in[i % n * n + i / n]; })};
  race.run(transpose, {dim3(n / 32, n / 32), dim3(32, 8)}, Bound::Memory, out, in, n);
}

void race_convolution(Race &race) {
  int n = 1600, width = 2 * RADIUS + 1;
  auto in = random<float>(n * n, 0, 1), weights = random<float>(width * width, -1, 1);
  auto pixel = [&](int at) {
    float sum = 0;
    for (int k = 0; k < width * width; k++) {
      int x = at % n + k % width - RADIUS, y = at / n + k / width - RADIUS;
      sum += x >= 0 && x < n && y >= 0 && y < n ? weights[k] * in[y * n + x] : 0;
    }
    return sum;
  };
  race.run(tiled_convolution, square(n), Bound::Compute, Output<float>{tabulate(n * n, pixel), 1e-5}, in, weights, n);
}

void race_softmax(Race &race) {
  int rows = 4096, width = 1000;
  auto in = random<float>(rows * width, -5, 5);
  Output<float> out{tabulate(rows * width, [&](int i) { return std::exp(in[i]); }), 1e-5};
  for (auto row = out.expected.begin(); row != out.expected.end(); row += width)
    std::transform(row, row + width, row, [sum = std::accumulate(row, row + width, 0.0)](float x) { return x / sum; });
  race.run(row_softmax, line(rows * BLOCK), Bound::Compute, out, in, width);
}

void race_bitonic(Race &race) {
  auto in = random<int>(MILLION, 0, 1e9);
  auto out = by_block(in, [](auto first, auto last) { std::sort(first, last); });
  race.run(bitonic_sort, line(in.size()), Bound::Compute, out, in);
}

using Halves = std::vector<unsigned short>;

unsigned short to_half(float value) { return __builtin_bit_cast(unsigned short, _Float16(value)); }
Halves random_halves(size_t n) {
  auto floats = random<float>(n, 0, 1);
  return tabulate(n, [&](int i) { return to_half(floats[i]); });
}
std::vector<int> random_words(size_t n) { return random<int>(n, -2e9, 2e9); }

constexpr int SIDE = 4096;
const Shape BY_WARPS = {dim3(SIDE), dim3(32)};

template <class T, class F> Output<T> row_sums(int rows, int width, double tolerance, F term) {
  auto sum = [&](int row) {
    double total = 0;
    for (int i = 0; i < width; i++)
      total += term(row * width + i, i);
    return T(total);
  };
  return {tabulate(rows, sum), tolerance};
}

void race_half_product(Race &race) {
  auto matrix = random_halves(SIDE * SIDE);
  auto x = random<float>(SIDE, 0, 1);
  auto out = row_sums<float>(SIDE, SIDE, 1e-5, [&](int at, int i) { return load_half(matrix.data(), at) * x[i]; });
  race.run(half_product, BY_WARPS, Bound::Memory, out, matrix, x, SIDE);
}

void race_byte_product(Race &race) {
  auto matrix = random_words(SIDE * SIDE / 4), x = random_words(SIDE / 4);
  auto left = (const signed char *)matrix.data(), right = (const signed char *)x.data();
  auto out = row_sums<int>(SIDE, SIDE, 0, [&](int at, int i) { return left[at] * right[i]; });
  race.run(byte_product, BY_WARPS, Bound::Memory, out, matrix, x, SIDE / 4);
}

void race_quantised_product(Race &race) {
  auto matrix = random_halves(SIDE * SIDE / 32 * 17);
  auto x = random_words(SIDE / 4);
  auto left = (const signed char *)matrix.data(), right = (const signed char *)x.data();
  auto term = [&](int at, int i) {
    return load_half(matrix.data(), at / 32 * 17) * left[at / 32 * 34 + 2 + at % 32] * right[i];
  };
  race.run(quantised_product, BY_WARPS, Bound::Memory, row_sums<float>(SIDE, SIDE, 1e-5, term), matrix, x, SIDE / 32);
}

void race_half_arithmetic(Race &race) {
  int n = 8 * MILLION;
  auto x = random_halves(n), y = random_halves(n);
  auto element = [&](int i) {
    unsigned short product = to_half(load_half(x.data(), i) * load_half(y.data(), i));
    return to_half(load_half(&product, 0) + load_half(x.data(), i));
  };
  // A compiler may fuse the two steps.
  race.run(half_arithmetic, line(n), Bound::Memory, Output<unsigned short>{tabulate(n, element), 1e-4}, x, y);
}

void race_particles(Race &race) {
  int n = 2 * MILLION;
  auto positions = random<float>(4 * n, -1, 1), speeds = random<float>(4 * n, -1, 1);
  Output<float> out{tabulate(4 * n, [&](int i) { return positions[i] + 0.25f * speeds[i]; }), 1e-6};
  race.run(move_particles, line(n), Bound::Memory, out, positions, speeds, 0.25f);
}

void race_normalise(Race &race) {
  int n = 2 * MILLION;
  auto in = random<float>(3 * n, 0.1, 1);
  auto element = [&](int i) { return in[i] / std::hypot(in[i / 3 * 3], in[i / 3 * 3 + 1], in[i / 3 * 3 + 2]); };
  race.run(normalise, line(n), Bound::Memory, Output<float>{tabulate(3 * n, element), 1e-5}, in);
}

void race_bias(Race &race) {
  int area = 56 * 56, channels = 64, n = 32 * channels * area;
  auto in = random<float>(n, -1, 1), bias = random<float>(channels, -1, 1);
  Output<float> out{tabulate(n, [&](int i) { return in[i] + bias[i / area % channels]; })};
  race.run(add_bias, line(n), Bound::Memory, out, in, bias, area, channels);
}

void race_strided(Race &race) {
  int n = 8 * MILLION;
  auto x = random<float>(n, -1, 1), y = random<float>(n, -1, 1);
  Output<float> out{tabulate(n, [&](int i) { return 2.5f * x[i] + y[i]; }), 1e-6};
  race.run(strided_saxpy, line(n), Bound::Memory, out, x, y, 2.5f, 1);
}

void race_dot(Race &race) {
  int blocks = 1024, share = 8192;
  auto x = random<float>(blocks * share, 0, 1), y = random<float>(blocks * share, 0, 1);
  auto out = row_sums<float>(blocks, share, 1e-5, [&](int at, int) { return x[at] * y[at]; });
  race.run(column_dot, {dim3(blocks), dim3(1, BLOCK)}, Bound::Memory, out, x, y, share);
}

const std::pair<std::string, void (*)(Race &)> ROWS[] = {
    {"guarded_saxpy", race_saxpy<guarded_saxpy, false>},
    {"grid_stride_triad", race_saxpy<grid_stride_triad, true>},
    {"rgb_to_grey", race_grey},
    {"stencil_2d", race_stencil},
    {"black_scholes", race_options},
    {"trigonometry", race_trigonometry},
    {"n_body", race_bodies},
    {"sparse_product", race_sparse},
    {"mandelbrot", race_mandelbrot},
    {"binary_search", race_search},
    {"tree_reduction", race_reduction<tree_reduction>},
    {"shuffle_reduction", race_reduction<shuffle_reduction>},
    {"shared_scan", race_scan<shared_scan>},
    {"shuffle_scan", race_scan<shuffle_scan>},
    {"histogram", race_histogram},
    {"tiled_product", race_product},
    {"transpose", race_transpose},
    {"tiled_convolution", race_convolution},
    {"row_softmax", race_softmax},
    {"bitonic_sort", race_bitonic},
    {"half_product", race_half_product},
    {"byte_product", race_byte_product},
    {"quantised_product", race_quantised_product},
    {"half_arithmetic", race_half_arithmetic},
    {"move_particles", race_particles},
    {"normalise", race_normalise},
    {"add_bias", race_bias},
    {"strided_saxpy", race_strided},
    {"column_dot", race_dot},
};

} // namespace
