// Makes arrays and textures.
#pragma once

#include "expect.h"

template <class T> void fill(hipArray_t array, const std::vector<T> &texels, hipExtent extent) {
  hipMemcpy3DParms copy{};
  copy.extent = make_hipExtent(extent.width, std::max<size_t>(extent.height, 1), std::max<size_t>(extent.depth, 1));
  copy.srcPtr = make_hipPitchedPtr((void *)texels.data(), extent.width * sizeof(T), extent.width, copy.extent.height);
  copy.dstArray = array;
  copy.kind = hipMemcpyHostToDevice;
  HIP(hipMemcpy3D(&copy));
}

template <class T>
hipArray_t array_of(const std::vector<T> &texels, hipExtent extent, unsigned flags = 0,
                    hipChannelFormatDesc format = hipCreateChannelDesc<T>()) {
  hipArray_t array;
  HIP(hipMalloc3DArray(&array, &format, extent, flags));
  fill(array, texels, extent);
  return array;
}

inline hipResourceDesc resource_for(hipArray_t array) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

inline hipTextureDesc sampling(hipTextureAddressMode address = hipAddressModeClamp, bool linear = false,
                               bool normalized = false, hipTextureReadMode read = hipReadModeElementType) {
  hipTextureDesc desc{};
  desc.addressMode[0] = desc.addressMode[1] = desc.addressMode[2] = address;
  desc.filterMode = linear ? hipFilterModeLinear : hipFilterModePoint;
  desc.normalizedCoords = normalized;
  desc.readMode = read;
  return desc;
}

inline hipTextureObject_t texture_for(const hipResourceDesc &resource, const hipTextureDesc &desc = sampling()) {
  hipTextureObject_t texture;
  HIP(hipCreateTextureObject(&texture, &resource, &desc, nullptr));
  return texture;
}
