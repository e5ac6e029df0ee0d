// Samples textures from plain memory. A handle is then an ordinary pointer, and no driver needs images.
//
// A result is four channels, each the bits of a float or an integer as the format and read mode say. Callers pass
// constants for `channels`, the number that they will use, for `floats`, and for `axes`, so most of this folds away.
// More does where a launch knows the texture's `modes`.

#include "texture_modes.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define HELPER static inline __attribute__((always_inline))
#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

float __ocml_log2_f32(float x);

typedef struct {
  global const Texture *texture;
  Modes modes;
  int channels;
  bool floats;
  int axes;
} Sampler;

HELPER Sampler sampler(const void *handle, uint modes, int channels, int floats, int axes) {
  return (Sampler){(global const Texture *)handle, unpack_modes(modes), channels, floats, axes};
}

HELPER int clamp_index(int i, int count) { return i < 0 ? 0 : i < count ? i : count - 1; }
HELPER float clamp_float(float x, float low, float high) { return x > high ? high : x > low ? x : low; }
HELPER float blend(float a, float b, float weight) { return weight == 0 ? a : a + weight * (b - a); }

// The power 2.4 is u^2 (1 + t)^0.8 with t = sqrt(u) - 1. A polynomial in t keeps pow out of every fetch.
HELPER float from_srgb(float x) {
  const float terms[] = {0.149770446f,   0.305947f,     0.288075518f,   0.128787263f, 0.0483764923f,
                         -0.0120948091f, 0.0324016509f, -0.0799888613f, 0.80000005f};
  float u = 1 + (x - 1) * (1 / 1.055f), t = __builtin_sqrtf(u) - 1, sum = 0;
  EACH(i, 9) sum = sum * t + terms[i];
  return x <= 0.04045f ? x * (1 / 12.92f) : u * u * (1 + t * sum);
}

HELPER uint read_channel(Sampler s, global const uchar *texel, uint channel) {
  uint bytes = s.modes.channel_bytes, kind = s.modes.kind;
  if (channel >= s.modes.channels)
    return channel < 3 ? 0 : s.floats ? as_uint(1.0f) : 1;
  if (bytes == 4)
    return ((global const uint *)texel)[channel];
  uint bits = bytes == 2 ? ((global const ushort *)texel)[channel] : texel[channel], spare = 32 - 8 * bytes;
  int integer = kind == KIND_SIGNED ? (int)(bits << spare) >> spare : (int)bits;
  if (s.floats && kind == KIND_FLOAT)
    return as_uint((float)as_half((ushort)bits));
  if (!s.floats || !s.modes.reads_normalized)
    return integer;
  return as_uint(clamp_float(integer / (float)(~0u >> (spare + (kind == KIND_SIGNED))), -1, 1));
}

// A negative index stands for the border.
HELPER uint4 read_texel(Sampler s, global const Level *level, const int index[3]) {
  bool outside = (index[0] | index[1] | index[2]) < 0;
  ulong offset = (ulong)(uint)index[0] * (s.modes.channels * s.modes.channel_bytes) +
                 (uint)index[1] * level->row_bytes + (uint)index[2] * level->slice_bytes;
  uint4 texel = 0;
  EACH(c, 4) if (c < s.channels) {
    float border = s.texture->border[c];
    uint inside = read_channel(s, (global const uchar *)level->data + (outside ? 0 : offset), c);
    texel[c] = !outside ? inside : s.floats ? as_uint(border) : (uint)(long)border;
  }
  if (s.floats && s.modes.srgb && s.modes.reads_normalized && s.modes.channel_bytes == 1 && !outside) {
    EACH(c, 3) if (c < s.channels) texel[c] = as_uint(from_srgb(as_float(texel[c])));
  }
  return texel;
}

// The two texels round a coordinate, and how near it is to the second.
typedef struct {
  int first, second;
  float weight;
} Span;

// `i` is at most one period outside the image.
HELPER int address(int i, int extent, uint mode) {
  if (mode == ADDRESS_WRAP)
    return i < 0 ? i + extent : i < extent ? i : i - extent;
  if (mode == ADDRESS_MIRROR && i < 0)
    i = -1 - i;
  return mode == ADDRESS_BORDER && (i < 0 || i >= extent) ? -1 : clamp_index(i, extent);
}

HELPER Span locate(Sampler s, float x, int extent, uint mode, bool linear) {
  if (s.modes.normalized_coordinates) {
    if (mode == ADDRESS_WRAP)
      x -= __builtin_floorf(x);
    else if (mode == ADDRESS_MIRROR)
      x -= 2 * __builtin_rintf(x / 2);
    x *= extent;
  } else if (mode != ADDRESS_BORDER) {
    mode = ADDRESS_CLAMP;
  }
  // A GPU chooses texels before it mirrors them, which decides a point on an edge and the order of a gather.
  x = clamp_float(linear ? x - 0.5f : x, mode == ADDRESS_MIRROR ? -1.0f - extent : -2, extent + 1.0f);
  float whole = __builtin_floorf(x);
  int i = mode == ADDRESS_WRAP && whole < -1 ? 0 : (int)whole;
  float weight = __builtin_rintf((x - whole) * WEIGHT_STEPS) / WEIGHT_STEPS;
  return (Span){address(i, extent, mode), address(i + 1, extent, mode), linear ? weight : 0};
}

typedef struct {
  float coordinate[3];
  int slice;
  // A cube's faces do not repeat, and their coordinates are always from 0 to 1.
  bool on_cube;
} Position;

HELPER void locate_all(Sampler s, global const Level *level, Position at, bool linear, Span spans[3]) {
  int slice = clamp_index(at.slice, level->extent[2]);
  spans[1] = (Span){0, 0, 0};
  spans[2] = (Span){slice, slice, 0};
  EACH(axis, 3) if (axis < s.axes) {
    int extent = level->extent[axis];
    float x = at.coordinate[axis] * (at.on_cube && !s.modes.normalized_coordinates ? extent : 1);
    spans[axis] = locate(s, x, extent, at.on_cube ? ADDRESS_CLAMP : s.modes.address[axis], linear);
  }
}

// Bit `axis` of `corner` chooses the second texel on that axis.
HELPER uint4 read_corner(Sampler s, global const Level *level, const Span spans[3], int corner) {
  int index[3];
  EACH(axis, 3) index[axis] = corner >> axis & 1 ? spans[axis].second : spans[axis].first;
  return read_texel(s, level, index);
}

HELPER uint4 sample_level(Sampler s, global const Level *level, Position at) {
  bool linear = s.floats && s.modes.filter == FILTER_LINEAR;
  Span spans[3];
  locate_all(s, level, at, linear, spans);
  uint4 result = 0;
#pragma nounroll
  for (int corner = 0; corner < (linear ? 1 << s.axes : 1); corner++) {
    float weight = 1;
    EACH(axis, 3) weight *= corner >> axis & 1 ? spans[axis].weight : 1 - spans[axis].weight;
    uint4 texel = read_corner(s, level, spans, corner);
    // A texel with no weight must not spread its infinity or NaN.
    EACH(c, 4) if (c < s.channels) {
      float sum = as_float(result[c]) + (weight == 0 ? 0 : weight * as_float(texel[c]));
      result[c] = linear ? as_uint(sum) : texel[c];
    }
  }
  return result;
}

HELPER uint4 sample_levels(Sampler s, Position at, float level) {
  global const Texture *texture = s.texture;
  level = clamp_float(level + texture->level_bias, texture->lowest_level, texture->highest_level);
  level = clamp_float(level, 0, texture->level_count - 1);
  bool linear = s.floats && texture->level_filter == FILTER_LINEAR;
  uint first = linear ? level : level + 0.5f;
  float weight = linear ? __builtin_rintf((level - first) * WEIGHT_STEPS) / WEIGHT_STEPS : 0;
  uint4 result = 0;
#pragma nounroll
  for (uint step = 0; step <= (weight > 0); step++) {
    uint4 texel = sample_level(s, &texture->levels[first + step], at);
    EACH(c, 4) result[c] = step ? as_uint(blend(as_float(result[c]), as_float(texel[c]), weight)) : texel[c];
  }
  return result;
}

HELPER int major_axis(float x, float y, float z) {
  float along_x = __builtin_fabsf(x), along_y = __builtin_fabsf(y), along_z = __builtin_fabsf(z);
  return along_z >= along_x && along_z >= along_y ? 2 : along_y >= along_x ? 1 : 0;
}

// The face is the one that the direction points at, in the order +x, -x, +y, -y, +z, -z.
HELPER Position on_cube(float x, float y, float z, int layer) {
  int axis = major_axis(x, y, z);
  float major = axis == 0 ? x : axis == 1 ? y : z, length = __builtin_fabsf(major);
  float across = axis == 0 ? -z / major : axis == 1 ? x / length : x / major;
  float down = axis == 1 ? z / major : -y / length;
  return (Position){{(across + 1) / 2, (down + 1) / 2, 0}, 6 * layer + 2 * axis + (major < 0), true};
}

// `shape` is the number of axes, or 0 for a cube. Without `leveled`, the first level is sampled.
uint4 __rosehip_texture_sample(const void *handle, uint modes, int channels, int floats, int shape, float x, float y,
                               float z, int layer, int leveled, float level) {
  Sampler s = sampler(handle, modes, channels, floats, shape ? shape : 2);
  Position at = {{x, y, z}, layer, false};
  if (shape == 0)
    at = on_cube(x, y, z, clamp_index(layer, s.texture->levels[0].extent[2] / 6));
  return leveled ? sample_levels(s, at, level) : sample_level(s, s.texture->levels, at);
}

// The mipmap level at which a step of (x, y, z) moves by one texel.
float __rosehip_texture_level(const void *handle, float x, float y, float z) {
  global const Texture *texture = (global const Texture *)handle;
  float step[3] = {x, y, z}, squared = 0;
  EACH(axis, 3) {
    float texels =
        step[axis] * (unpack_modes(texture->modes).normalized_coordinates ? texture->levels[0].extent[axis] : 1);
    squared += texels * texels;
  }
  return __ocml_log2_f32(squared) / 2;
}

// The same for a step of (dx, dy, dz) in the direction (x, y, z), as its face sees it. A face is two units wide.
float __rosehip_cube_level(const void *handle, float x, float y, float z, float dx, float dy, float dz) {
  int axis = major_axis(x, y, z);
  float major = axis == 0 ? x : axis == 1 ? y : z, growth = (axis == 0 ? dx : axis == 1 ? dy : dz) / major;
  float direction[3] = {x, y, z}, step[3] = {dx, dy, dz}, squared = 0;
  EACH(other, 3) {
    float texels =
        (step[other] - direction[other] * growth) / major * ((global const Texture *)handle)->levels[0].extent[0] / 2;
    squared += other == axis ? 0 : texels * texels;
  }
  return __ocml_log2_f32(squared) / 2;
}

// An index out of range reads zero.
uint4 __rosehip_texture_fetch(const void *handle, uint modes, int channels, int floats, int x) {
  Sampler s = sampler(handle, modes, channels, floats, 1);
  bool inside = (uint)x < s.texture->levels[0].extent[0];
  int index[3] = {inside ? x & INT_MAX : 0, 0, 0};
  uint4 texel = read_texel(s, s.texture->levels, index);
  EACH(c, 4) texel[c] = inside ? texel[c] : 0;
  return texel;
}

// One channel of the four texels that filtering would blend, anticlockwise from the lower left.
uint4 __rosehip_texture_gather(const void *handle, uint modes, int floats, float x, float y, int channel) {
  Sampler s = sampler(handle, modes, channel + 1, floats, 2);
  Span spans[3];
  locate_all(s, s.texture->levels, (Position){{x, y, 0}, 0, false}, true, spans);
  uint4 result = 0;
#pragma nounroll
  for (int i = 0; i < 4; i++) {
    uint4 texel = read_corner(s, s.texture->levels, spans, 0x0132 >> 4 * i & 3);
    uint value = channel == 0 ? texel.x : channel == 1 ? texel.y : channel == 2 ? texel.z : texel.w;
    EACH(c, 4) result[c] = c == i ? value : result[c];
  }
  return result;
}
