// Kernels whose threads never meet. This text is compiled both as HIP and as OpenCL C.
#pragma once
#include "dialect.h"

KERNEL guarded_saxpy(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, float a, int n) {
  int i = global_id(x);
  if (i < n)
    out[i] = a * x[i] + y[i];
}

KERNEL grid_stride_triad(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, float a, int n) {
  for (int i = global_id(x); i < n; i += global_size(x))
    out[i] = a * x[i] + y[i];
}

KERNEL rgb_to_grey(GLOBAL unsigned char *grey, GLOBAL const unsigned char *rgb, int n) {
  int i = global_id(x);
  if (i < n)
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

KERNEL stencil_2d(GLOBAL float *out, GLOBAL const float *in, int width, int height) {
  int x = global_id(x), y = global_id(y), at = y * width + x;
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
    out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}

FUNCTION float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float series = k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.0f - tail : tail;
}

FUNCTION float call_price(float spot, float strike, float years) {
  const float rate = 0.02f, volatility = 0.3f;
  float spread = volatility * sqrtf(years);
  float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
  return spot * normal_cdf(d) - strike * expf(-rate * years) * normal_cdf(d - spread);
}

KERNEL black_scholes(GLOBAL float *out, GLOBAL const float *spot, GLOBAL const float *strike, GLOBAL const float *years,
                     int n) {
  int i = global_id(x);
  if (i < n)
    out[i] = call_price(spot[i], strike[i], years[i]);
}

FUNCTION float wave(float x) { return sinf(3.0f * x) * cosf(x) + tanhf(x); }

KERNEL trigonometry(GLOBAL float *out, GLOBAL const float *in, int n) {
  int i = global_id(x);
  if (i < n)
    out[i] = wave(in[i]);
}

// A body is four floats: its position and its mass.
KERNEL n_body(GLOBAL float *pull, GLOBAL const float *bodies, int n) {
  int i = global_id(x);
  if (i >= n)
    return;
  float x = bodies[4 * i], y = bodies[4 * i + 1], z = bodies[4 * i + 2], ax = 0, ay = 0, az = 0;
  for (int j = 0; j < n; j++) {
    float dx = bodies[4 * j] - x, dy = bodies[4 * j + 1] - y, dz = bodies[4 * j + 2] - z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
    float strength = bodies[4 * j + 3] * inverse * inverse * inverse;
    ax += dx * strength, ay += dy * strength, az += dz * strength;
  }
  pull[3 * i] = ax, pull[3 * i + 1] = ay, pull[3 * i + 2] = az;
}

KERNEL sparse_product(GLOBAL float *out, GLOBAL const int *starts, GLOBAL const int *columns,
                      GLOBAL const float *values, GLOBAL const float *x, int rows) {
  int row = global_id(x);
  if (row < rows) {
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
      sum += values[k] * x[columns[k]];
    out[row] = sum;
  }
}

FUNCTION int escape_time(int column, int row, int side) {
  float cx = -2.0f + 2.5f * column / side, cy = -1.25f + 2.5f * row / side, x = 0, y = 0;
  int steps = 0;
  for (; steps < 128 && x * x + y * y < 4.0f; steps++) {
    float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
  }
  return steps;
}

KERNEL mandelbrot(GLOBAL int *out, int side) {
  int x = global_id(x), y = global_id(y);
  if (x < side && y < side)
    out[y * side + x] = escape_time(x, y, side);
}

KERNEL binary_search(GLOBAL int *out, GLOBAL const int *keys, int n, GLOBAL const int *sorted, int length) {
  int i = global_id(x);
  if (i >= n)
    return;
  int key = keys[i], low = 0, high = length;
  while (low < high) {
    int middle = (low + high) / 2;
    if (sorted[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  out[i] = low;
}
