// Texture references: global variables that name a texture object, and the C++ calls that bind them.
#pragma once

#ifdef __HIP__
#define __ROSEHIP_TEXTURE __attribute__((device_builtin_texture_type))
#else
#define __ROSEHIP_TEXTURE
#endif

template <typename T, int _Type = hipTextureType1D, hipTextureReadMode Mode = hipReadModeElementType>
struct __ROSEHIP_TEXTURE texture : textureReference {
  texture(int normalize = 0, hipTextureFilterMode filter = hipFilterModePoint,
          hipTextureAddressMode address = hipAddressModeClamp,
          hipChannelFormatDesc channels = hipCreateChannelDesc<T>())
      : textureReference() {
    normalized = normalize;
    readMode = Mode;
    filterMode = filter;
    addressMode[0] = addressMode[1] = addressMode[2] = address;
    channelDesc = channels;
  }
};

inline hipError_t hipBindTexture(size_t *offset, const textureReference &reference, const void *data,
                                 const hipChannelFormatDesc &channels, size_t size = UINT_MAX) {
  return hipBindTexture(offset, &reference, data, &channels, size);
}

inline hipError_t hipBindTexture(size_t *offset, const textureReference &reference, const void *data,
                                 size_t size = UINT_MAX) {
  return hipBindTexture(offset, reference, data, reference.channelDesc, size);
}

inline hipError_t hipBindTexture2D(size_t *offset, const textureReference &reference, const void *data,
                                   const hipChannelFormatDesc &channels, size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &reference, data, &channels, width, height, pitch);
}

inline hipError_t hipBindTexture2D(size_t *offset, const textureReference &reference, const void *data, size_t width,
                                   size_t height, size_t pitch) {
  return hipBindTexture2D(offset, reference, data, reference.channelDesc, width, height, pitch);
}

inline hipError_t hipBindTextureToArray(const textureReference &reference, hipArray_const_t array,
                                        const hipChannelFormatDesc &channels) {
  return hipBindTextureToArray(&reference, array, &channels);
}

inline hipError_t hipBindTextureToArray(const textureReference &reference, hipArray_const_t array) {
  hipChannelFormatDesc channels;
  hipError_t result = hipGetChannelDesc(&channels, array);
  return result == hipSuccess ? hipBindTextureToArray(reference, array, channels) : result;
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference &reference, hipMipmappedArray_const_t array,
                                                 const hipChannelFormatDesc &channels) {
  return hipBindTextureToMipmappedArray(&reference, array, &channels);
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference &reference, hipMipmappedArray_const_t array) {
  return hipBindTextureToMipmappedArray(reference, array, reference.channelDesc);
}

inline hipError_t hipUnbindTexture(const textureReference &reference) { return hipUnbindTexture(&reference); }
