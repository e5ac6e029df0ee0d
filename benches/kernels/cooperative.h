// Kernels whose threads meet at barriers and shuffles. This text is compiled both as HIP and as OpenCL C.
#pragma once
#include "dialect.h"

#define BLOCK 256
#define TILE 16
#define RADIUS 2

KERNEL tree_reduction(GLOBAL float *sums, GLOBAL const float *in, int n) {
  SHARED float partial[BLOCK];
  int t = thread_id(x), i = global_id(x);
  partial[t] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int stride = block_size(x) / 2; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] += partial[t + stride];
    __syncthreads();
  }
  if (t == 0)
    sums[block_id(x)] = partial[0];
}

// One thread adds up the warps' sums, because PoCL's OpenCL C gives wrong answers when only one sub-group shuffles.
WARP_KERNEL shuffle_reduction(GLOBAL float *sums, GLOBAL const float *in, int n) {
  SHARED float partial[BLOCK / 32];
  int t = thread_id(x), i = global_id(x);
  float sum = i < n ? in[i] : 0.0f;
  for (int mask = 16; mask > 0; mask /= 2)
    sum += __shfl_xor(sum, mask);
  if (t % 32 == 0)
    partial[t / 32] = sum;
  __syncthreads();
  if (t == 0) {
    for (int warp = 1; warp < BLOCK / 32; warp++)
      sum += partial[warp];
    sums[block_id(x)] = sum;
  }
}

KERNEL shared_scan(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int sums[BLOCK];
  int t = thread_id(x);
  sums[t] = in[global_id(x)];
  __syncthreads();
  for (int distance = 1; distance < block_size(x); distance *= 2) {
    int earlier = t >= distance ? sums[t - distance] : 0;
    __syncthreads();
    sums[t] += earlier;
    __syncthreads();
  }
  out[global_id(x)] = sums[t];
}

WARP_KERNEL shuffle_scan(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int totals[BLOCK / 32];
  int t = thread_id(x), lane = t % 32, sum = in[global_id(x)];
  for (int distance = 1; distance < 32; distance *= 2) {
    int earlier = __shfl(sum, (lane - distance) & 31);
    if (lane >= distance)
      sum += earlier;
  }
  if (lane == 31)
    totals[t / 32] = sum;
  __syncthreads();
  for (int warp = 0; warp < t / 32; warp++)
    sum += totals[warp];
  out[global_id(x)] = sum;
}

KERNEL histogram(GLOBAL int *bins, GLOBAL const unsigned char *in, int n) {
  SHARED int counts[BLOCK];
  int t = thread_id(x);
  counts[t] = 0;
  __syncthreads();
  for (int i = global_id(x); i < n; i += global_size(x))
    atomicAdd(&counts[in[i]], 1);
  __syncthreads();
  atomicAdd(&bins[t], counts[t]);
}

KERNEL tiled_product(GLOBAL float *c, GLOBAL const float *a, GLOBAL const float *b, int n) {
  SHARED float left[TILE][TILE];
  SHARED float right[TILE][TILE];
  int tx = thread_id(x), ty = thread_id(y), column = global_id(x), row = global_id(y);
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[ty][tx] = a[row * n + start + tx];
    right[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; k++)
      sum += left[ty][k] * right[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

// Blocks of 32 by 8 threads move tiles of 32 by 32.
KERNEL transpose(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float tile[32][33];
  int tx = thread_id(x), ty = thread_id(y), left = block_id(x) * 32, top = block_id(y) * 32;
  for (int j = 0; j < 32; j += 8)
    tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
  __syncthreads();
  for (int j = 0; j < 32; j += 8)
    out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

KERNEL tiled_convolution(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *weights, int n) {
  SHARED float tile[TILE + 2 * RADIUS][TILE + 2 * RADIUS];
  int tx = thread_id(x), ty = thread_id(y), left = block_id(x) * TILE - RADIUS, top = block_id(y) * TILE - RADIUS;
  for (int j = ty; j < TILE + 2 * RADIUS; j += TILE)
    for (int i = tx; i < TILE + 2 * RADIUS; i += TILE) {
      int x = left + i, y = top + j;
      tile[j][i] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0.0f;
    }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j <= 2 * RADIUS; j++)
    for (int i = 0; i <= 2 * RADIUS; i++)
      sum += weights[j * (2 * RADIUS + 1) + i] * tile[ty + j][tx + i];
  out[global_id(y) * n + global_id(x)] = sum;
}

// A block for each row.
KERNEL row_softmax(GLOBAL float *out, GLOBAL const float *in, int width) {
  SHARED float partial[BLOCK];
  int t = thread_id(x), start = block_id(x) * width;
  float peak = -1e30f, sum = 0;
  for (int i = t; i < width; i += BLOCK)
    peak = fmaxf(peak, in[start + i]);
  partial[t] = peak;
  __syncthreads();
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] = fmaxf(partial[t], partial[t + stride]);
    __syncthreads();
  }
  peak = partial[0];
  __syncthreads();
  for (int i = t; i < width; i += BLOCK) {
    float weight = expf(in[start + i] - peak);
    out[start + i] = weight;
    sum += weight;
  }
  partial[t] = sum;
  __syncthreads();
  for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
    if (t < stride)
      partial[t] += partial[t + stride];
    __syncthreads();
  }
  float scale = 1.0f / partial[0];
  for (int i = t; i < width; i += BLOCK)
    out[start + i] *= scale;
}

// Each block sorts its own keys.
KERNEL bitonic_sort(GLOBAL int *out, GLOBAL const int *in) {
  SHARED int keys[BLOCK];
  int t = thread_id(x);
  keys[t] = in[global_id(x)];
  __syncthreads();
  for (int size = 2; size <= BLOCK; size *= 2)
    for (int distance = size / 2; distance > 0; distance /= 2) {
      int partner = t ^ distance;
      if (partner > t) {
        int mine = keys[t], theirs = keys[partner];
        if ((mine > theirs) == ((t & size) == 0))
          keys[t] = theirs, keys[partner] = mine;
      }
      __syncthreads();
    }
  out[global_id(x)] = keys[t];
}
