// Kernels in the idioms of libraries such as ggml and Kokkos. This text is compiled both as HIP and as OpenCL C.
#pragma once
#include "cooperative.h"

#define SUM_OVER_WARP(sum)                                                                                             \
  for (int mask = 16; mask > 0; mask /= 2)                                                                             \
  sum += __shfl_xor(sum, mask)

// A warp for each row, here and in the next two.
WARP_KERNEL half_product(GLOBAL float *out, GLOBAL const unsigned short *matrix, GLOBAL const float *x, int width) {
  float sum = 0;
  for (int i = thread_id(x); i < width; i += 32)
    sum += load_half(matrix, block_id(x) * width + i) * x[i];
  SUM_OVER_WARP(sum);
  if (thread_id(x) == 0)
    out[block_id(x)] = sum;
}

WARP_KERNEL byte_product(GLOBAL int *out, GLOBAL const int *matrix, GLOBAL const int *x, int words) {
  int sum = 0;
  for (int i = thread_id(x); i < words; i += 32)
    sum = dot_bytes(matrix[block_id(x) * words + i], x[i], sum);
  SUM_OVER_WARP(sum);
  if (thread_id(x) == 0)
    out[block_id(x)] = sum;
}

// A group is a half's scale and 32 bytes, and four threads share it.
WARP_KERNEL quantised_product(GLOBAL float *out, GLOBAL const unsigned short *matrix, GLOBAL const int *x, int groups) {
  int part = thread_id(x) % 4;
  float sum = 0;
  for (int i = thread_id(x) / 4; i < groups; i += 8) {
    GLOBAL const unsigned short *group = matrix + 17 * (block_id(x) * groups + i), *own = group + 1 + 4 * part;
    int total = dot_bytes(own[0] | own[1] << 16, x[8 * i + 2 * part], 0);
    total = dot_bytes(own[2] | own[3] << 16, x[8 * i + 2 * part + 1], total);
    sum += load_half(group, 0) * total;
  }
  SUM_OVER_WARP(sum);
  if (thread_id(x) == 0)
    out[block_id(x)] = sum;
}

// It rounds to half after each step.
KERNEL half_arithmetic(GLOBAL unsigned short *out, GLOBAL const unsigned short *x, GLOBAL const unsigned short *y) {
  int i = global_id(x);
  store_half(load_half(x, i) * load_half(y, i), out, i);
  store_half(load_half(out, i) + load_half(x, i), out, i);
}

KERNEL move_particles(GLOBAL float *out, GLOBAL const float *positions, GLOBAL const float *speeds, float step) {
  int i = global_id(x);
  ((GLOBAL float4 *)out)[i] = ((GLOBAL const float4 *)positions)[i] + step * ((GLOBAL const float4 *)speeds)[i];
}

KERNEL normalise(GLOBAL float *out, GLOBAL const float *in) {
  int i = global_id(x);
  float x = in[3 * i], y = in[3 * i + 1], z = in[3 * i + 2], scale = 1.0f / sqrtf(x * x + y * y + z * z);
  out[3 * i] = x * scale, out[3 * i + 1] = y * scale, out[3 * i + 2] = z * scale;
}

KERNEL add_bias(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *bias, int area, int channels) {
  int i = global_id(x);
  out[i] = in[i] + bias[i / area % channels];
}

KERNEL strided_saxpy(GLOBAL float *out, GLOBAL const float *x, GLOBAL const float *y, float a, int stride) {
  int i = global_id(x) * stride;
  out[i] = a * x[i] + y[i];
}

// A block runs along y, and adds up its share in shared memory.
KERNEL column_dot(GLOBAL float *sums, GLOBAL const float *x, GLOBAL const float *y, int share) {
  SHARED float partial[BLOCK];
  int t = thread_id(y), start = block_id(x) * share;
  partial[t] = 0;
  for (int i = start + t; i < start + share; i += block_size(y))
    partial[t] += x[i] * y[i];
  __syncthreads();
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0)
    sums[block_id(x)] = partial[0];
}
