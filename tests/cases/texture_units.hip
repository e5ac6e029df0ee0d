// A handle among a kernel's arguments, which a GPU samples through the driver, reads as one that the kernel loads does.
// FORMS: portable
// TIMEOUT: 300
#include "../device/parts/textures.h"
#include <hip/hip_fp16.h>
#include <random>

constexpr int width = 6, height = 5, depth = 3, count = 8, threads = 512;

enum Shape { line, plane, volume, lines, planes };

template <class T, Shape shape> __device__ T sample(hipTextureObject_t texture, float4 at) {
  switch (shape) {
  case line:
    return tex1D<T>(texture, at.x);
  case plane:
    return tex2D<T>(texture, at.x, at.y);
  case volume:
    return tex3D<T>(texture, at.x, at.y, at.z);
  case lines:
    return tex1DLayered<T>(texture, at.x, at.w);
  default:
    return tex2DLayered<T>(texture, at.x, at.y, at.w);
  }
}

__device__ bool agrees(float got, float wanted, float step) {
  return got == wanted || fabsf(got - wanted) <= step || (got != got && wanted != wanted);
}

__device__ bool agrees(float4 got, float4 wanted, float step) {
  return agrees(got.x, wanted.x, step) && agrees(got.y, wanted.y, step) && agrees(got.z, wanted.z, step) &&
         agrees(got.w, wanted.w, step);
}

__device__ bool agrees(int4 got, int4 wanted, float) { return got == wanted; }

struct Described {
  hipTextureObject_t texture;
  bool is_normalized;
  // By how much its filter may differ.
  float step;
};

struct Textures {
  Described each[count];
};

__device__ float4 coordinates(const Described &own, float4 in_texels) {
  return own.is_normalized ? in_texels / make_float4(width, height, depth, 1) : in_texels;
}

// No launch can see a handle that is in memory.
template <class T, Shape shape>
__global__ void in_software(const Described *textures, const float4 *positions, T *samples) {
  const Described &own = textures[blockIdx.y];
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  samples[thread * count + blockIdx.y] = sample<T, shape>(own.texture, coordinates(own, positions[thread]));
}

template <class T, Shape shape> __device__ void compare_one(const Described &own, float4 in_texels, T wanted) {
  EXPECT(agrees(sample<T, shape>(own.texture, coordinates(own, in_texels)), wanted, own.step));
}

template <class T, Shape shape, int... i>
__global__ void compare(Textures textures, const float4 *positions, const T *wanted) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  (compare_one<T, shape>(textures.each[i], positions[thread], wanted[thread * count + i]), ...);
}

std::mt19937 random_bits(1);

// Sixteenths of a texel, up to two periods away. A quarter of them lie on an edge or a centre.
float4 *positions() {
  std::vector<float4> all(threads);
  for (size_t i = 0; i < all.size(); i++) {
    auto along = [&](int side) {
      int reach = i % 2 ? 16 * side + 32 : 64 * side;
      return ((int(random_bits() % reach) - (reach - 16 * side) / 2) & (i % 8 < 2 ? ~7 : ~0)) / 16.0f;
    };
    all[i] = {along(width), along(height), along(depth), float(int(random_bits() % 5) - 1)};
  }
  return on_device(all);
}

template <class T, Shape shape> void run(const std::vector<std::pair<hipArray_t, hipTextureDesc>> &all, float step) {
  Textures textures;
  for (int i = 0; i < count; i++) {
    auto [array, desc] = all.at(i);
    textures.each[i] = {texture_for(resource_for(array), desc), bool(desc.normalizedCoords),
                        desc.filterMode ? step : 0};
  }
  float4 *at = positions();
  T *wanted = on_device(std::vector<T>(threads * count));
  Described *in_memory = on_device(std::vector<Described>(textures.each, textures.each + count));
  in_software<T, shape><<<dim3(threads / 64, count), 64>>>(in_memory, at, wanted);
  compare<T, shape, 0, 1, 2, 3, 4, 5, 6, 7><<<threads / 64, 64>>>(textures, at, wanted);
  want_expectations_met();
}

template <Shape shape> void address_modes() {
  bool is_layered = shape == lines || shape == planes;
  hipExtent extent =
      make_hipExtent(width, shape == line || shape == lines ? 0 : height, is_layered || shape == volume ? depth : 0);
  std::vector<float> texels(width * height * depth);
  for (float &texel : texels)
    texel = random_bits() % 256;
  // These must not spread from where they have no weight.
  texels[1] = INFINITY;
  texels[width * height + 4] = NAN;
  hipArray_t array = array_of(texels, extent, is_layered ? hipArrayLayered : 0);

  std::vector<std::pair<hipArray_t, hipTextureDesc>> all;
  for (int i = 0; i < count; i++) {
    hipTextureDesc desc = sampling(hipAddressModeClamp, i / 4, (i + shape) % 4 != 1);
    // Each axis has every mode, and beside different ones from shape to shape.
    for (int axis = 0; axis < 3; axis++)
      desc.addressMode[axis] = hipTextureAddressMode((i + axis * shape) % 4);
    desc.borderColor[0] = i % 2 ? 77 : 0;
    all.push_back({array, desc});
  }
  run<float, shape>(all, 1);
}

// Each channel starts with its lowest and highest integers.
template <class Channel> hipArray_t random_array(int channels, hipChannelFormatKind kind) {
  std::vector<Channel> texels(width * height * channels);
  for (Channel &texel : texels)
    texel = kind == hipChannelFormatKindFloat ? Channel(random_bits() % 1024 / 1024.0f) : Channel(random_bits());
  if constexpr (std::is_integral_v<Channel>) {
    using Limits = std::numeric_limits<Channel>;
    for (int i = 0; i < 3 * channels; i++)
      texels[i] = i / channels == 2 ? Limits::max() : Limits::min() + i / channels;
  }
  int bits = 8 * sizeof(Channel);
  hipChannelFormatDesc format{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 2 ? bits : 0, kind};
  hipArray_t array;
  HIP(hipMallocArray(&array, &format, width, height));
  size_t pitch = width * channels * sizeof(Channel);
  HIP(hipMemcpy2DToArray(array, 0, 0, texels.data(), pitch, pitch, height, hipMemcpyHostToDevice));
  return array;
}

void formats() {
  auto is_signed = hipChannelFormatKindSigned, is_unsigned = hipChannelFormatKindUnsigned;
  std::vector<hipArray_t> arrays = {random_array<uint8_t>(4, is_unsigned),  random_array<int8_t>(2, is_signed),
                                    random_array<uint16_t>(1, is_unsigned), random_array<int16_t>(4, is_signed),
                                    random_array<uint8_t>(1, is_unsigned),  random_array<int16_t>(1, is_signed),
                                    random_array<uint32_t>(2, is_unsigned), random_array<int32_t>(4, is_signed)};
  auto described = [&](bool linear, hipTextureReadMode read) {
    std::vector<std::pair<hipArray_t, hipTextureDesc>> all;
    for (int i = 0; i < count; i++) {
      hipTextureDesc desc = sampling(i % 2 ? hipAddressModeClamp : hipAddressModeBorder, linear, false, read);
      const float border[] = {-1, 0.5f, 0, 1};
      std::copy_n(border, 4, desc.borderColor);
      all.push_back({arrays[i], desc});
    }
    return all;
  };
  run<int4, plane>(described(false, hipReadModeElementType), 0);
  arrays[6] = random_array<__half>(2, hipChannelFormatKindFloat);
  arrays[7] = random_array<float>(4, hipChannelFormatKindFloat);
  run<float4, plane>(described(false, hipReadModeNormalizedFloat), 0);
  run<float4, plane>(described(true, hipReadModeNormalizedFloat), 2 / 256.0f);
}

int main() {
  address_modes<line>();
  address_modes<plane>();
  address_modes<volume>();
  address_modes<lines>();
  address_modes<planes>();
  formats();
}
