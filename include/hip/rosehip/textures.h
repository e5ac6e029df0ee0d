// Texture fetches. Each has three forms: for an object, for an object with the result stored through a pointer, and for
// a texture reference. bitcode/texture.cl does the sampling, unless a GPU's own sampler has the answer.
#pragma once

#include <hip/hip_runtime_api.h>

namespace __rosehip {

using channels = unsigned __attribute__((ext_vector_type(4)));

extern "C" {
__device__ channels __rosehip_texture_sample(const void *handle, unsigned modes, int channels, int floats, int shape,
                                             float x, float y, float z, int layer, int leveled, float level);
__device__ channels __rosehip_texture_fetch(const void *handle, unsigned modes, int channels, int floats, int x);
__device__ channels __rosehip_texture_gather(const void *handle, unsigned modes, int floats, float x, float y,
                                             int channel);
__device__ float __rosehip_texture_level(const void *handle, float x, float y, float z);
__device__ float __rosehip_cube_level(const void *handle, float x, float y, float z, float dx, float dy, float dz);
}

constexpr int cube = 0;

template <class T> struct reader {
  using Channel = typename texel<T>::channel;
  static constexpr int count = texel<T>::channels;
  static constexpr bool floats = __is_same(Channel, float);
  static_assert(floats || (is_integer<Channel>::value && sizeof(Channel) <= 4),
                "a texel is read as float or as integers of up to 32 bits");

  static __ROSEHIP_DEVICE__ Channel channel(unsigned bits) {
    return floats ? static_cast<Channel>(bit_cast<float>(bits)) : static_cast<Channel>(bits);
  }

  static __ROSEHIP_DEVICE__ T unpack(channels c) {
    HIP_vector_type<Channel, count> all(four_elements(), channel(c.x), channel(c.y), channel(c.z), channel(c.w));
    return bit_cast<T>(all);
  }

  static __ROSEHIP_DEVICE__ T fetch(hipTextureObject_t t, int x) {
    return unpack(__rosehip_texture_fetch(t, __rosehip_texture_modes(t), count, floats, x));
  }

  static __ROSEHIP_DEVICE__ T gather(hipTextureObject_t t, float x, float y, int channel) {
    return unpack(__rosehip_texture_gather(t, __rosehip_texture_modes(t), floats, x, y, channel));
  }

  static __ROSEHIP_DEVICE__ T sample(hipTextureObject_t t, int shape, float x, float y, float z, int layer) {
    auto answer = __rosehip_fetch(t, count, floats, shape, x, y, z, layer);
    if (answer[4])
      return unpack(channels{answer[0], answer[1], answer[2], answer[3]});
    return unpack(
        __rosehip_texture_sample(t, __rosehip_texture_modes(t), count, floats, shape, x, y, z, layer, false, 0));
  }

  static __ROSEHIP_DEVICE__ T sample(hipTextureObject_t t, int shape, float x, float y, float z, int layer,
                                     float level) {
    return unpack(
        __rosehip_texture_sample(t, __rosehip_texture_modes(t), count, floats, shape, x, y, z, layer, true, level));
  }
};

// The mipmap level that suits the longer of two gradients.
__ROSEHIP_DEVICE__ float level_for(hipTextureObject_t t, float a, float b) {
  return fmaxf(__rosehip_texture_level(t, a, 0, 0), __rosehip_texture_level(t, b, 0, 0));
}
template <unsigned _Rank>
__ROSEHIP_DEVICE__ float level_for(hipTextureObject_t t, HIP_vector_type<float, _Rank> a,
                                   HIP_vector_type<float, _Rank> b) {
  return fmaxf(__rosehip_texture_level(t, a.x, a.y, _Rank > 2 ? a.__at(2) : 0),
               __rosehip_texture_level(t, b.x, b.y, _Rank > 2 ? b.__at(2) : 0));
}
__ROSEHIP_DEVICE__ float cube_level_for(hipTextureObject_t t, float x, float y, float z, float4 a, float4 b) {
  return fmaxf(__rosehip_cube_level(t, x, y, z, a.x, a.y, a.z), __rosehip_cube_level(t, x, y, z, b.x, b.y, b.z));
}

// What a reference to texels of type T yields.
template <class T, hipTextureReadMode Mode> struct read_as {
  using type = T;
};
template <class T> struct read_as<T, hipReadModeNormalizedFloat> {
  using type = float;
};
template <class T, unsigned _Rank> struct read_as<HIP_vector_type<T, _Rank>, hipReadModeNormalizedFloat> {
  using type = HIP_vector_type<float, _Rank>;
};
template <class T, hipTextureReadMode Mode> using read_t = typename read_as<T, Mode>::type;

} // namespace __rosehip

#define __ROSEHIP_LIST(...) __VA_ARGS__

#define __ROSEHIP_FETCH(name, type, parameters, call)                                                                  \
  template <class T> __ROSEHIP_DEVICE__ T name(hipTextureObject_t t, __ROSEHIP_LIST parameters) {                      \
    return __rosehip::reader<T>::call;                                                                                 \
  }                                                                                                                    \
  template <class T> __ROSEHIP_DEVICE__ void name(T *result, hipTextureObject_t t, __ROSEHIP_LIST parameters) {        \
    *result = __rosehip::reader<T>::call;                                                                              \
  }                                                                                                                    \
  template <class T, hipTextureReadMode Mode>                                                                          \
  __ROSEHIP_DEVICE__ __rosehip::read_t<T, Mode> name(const texture<T, hipTextureType##type, Mode> &reference,          \
                                                     __ROSEHIP_LIST parameters) {                                      \
    hipTextureObject_t t = reference.textureObject;                                                                    \
    return __rosehip::reader<__rosehip::read_t<T, Mode>>::call;                                                        \
  }

#define __ROSEHIP_SHAPE(type, Gradient, gradient_level, parameters, ...)                                               \
  __ROSEHIP_FETCH(tex##type, type, parameters, sample(t, __VA_ARGS__))                                                 \
  __ROSEHIP_FETCH(tex##type##Lod, type, (__ROSEHIP_LIST parameters, float level), sample(t, __VA_ARGS__, level))       \
  __ROSEHIP_FETCH(tex##type##Grad, type, (__ROSEHIP_LIST parameters, Gradient dx, Gradient dy),                        \
                  sample(t, __VA_ARGS__, gradient_level))
#define __ROSEHIP_FLAT(type, Gradient, ...)                                                                            \
  __ROSEHIP_SHAPE(type, Gradient, __rosehip::level_for(t, dx, dy), __VA_ARGS__)
#define __ROSEHIP_CUBE(type, parameters, layer)                                                                        \
  __ROSEHIP_SHAPE(type, float4, __rosehip::cube_level_for(t, x, y, z, dx, dy), parameters, __rosehip::cube, x, y, z,   \
                  layer)

__ROSEHIP_FETCH(tex1Dfetch, 1D, (int x), fetch(t, x))
__ROSEHIP_FLAT(1D, float, (float x), 1, x, 0, 0, 0)
__ROSEHIP_FLAT(2D, float2, (float x, float y), 2, x, y, 0, 0)
__ROSEHIP_FLAT(3D, float4, (float x, float y, float z), 3, x, y, z, 0)
__ROSEHIP_FLAT(1DLayered, float, (float x, int layer), 1, x, 0, 0, layer)
__ROSEHIP_FLAT(2DLayered, float2, (float x, float y, int layer), 2, x, y, 0, layer)
__ROSEHIP_CUBE(Cubemap, (float x, float y, float z), 0)
__ROSEHIP_CUBE(CubemapLayered, (float x, float y, float z, int layer), layer)

#undef __ROSEHIP_CUBE
#undef __ROSEHIP_FLAT
#undef __ROSEHIP_SHAPE
#undef __ROSEHIP_FETCH
#undef __ROSEHIP_LIST

template <class T> __ROSEHIP_DEVICE__ T tex2Dgather(hipTextureObject_t t, float x, float y, int channel = 0) {
  return __rosehip::reader<T>::gather(t, x, y, channel);
}
template <class T>
__ROSEHIP_DEVICE__ void tex2Dgather(T *result, hipTextureObject_t t, float x, float y, int channel = 0) {
  *result = tex2Dgather<T>(t, x, y, channel);
}
template <class T, hipTextureReadMode Mode,
          class _Four = HIP_vector_type<typename __rosehip::texel<__rosehip::read_t<T, Mode>>::channel, 4>>
__ROSEHIP_DEVICE__ _Four tex2Dgather(const texture<T, hipTextureType2D, Mode> &reference, float x, float y,
                                     int channel = 0) {
  return tex2Dgather<_Four>(reference.textureObject, x, y, channel);
}
