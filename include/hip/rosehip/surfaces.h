// Surface reads and writes. They copy bytes with no conversion, and x counts bytes.
#pragma once

#include <hip/hip_runtime_api.h>

extern "C" __device__ unsigned long __rosehip_surface_address(const void *handle, int x, int y, int z, int bytes,
                                                              int boundary);

namespace __rosehip {
template <class T>
__ROSEHIP_DEVICE__ T *surface_element(hipSurfaceObject_t surface, int x, int y, int z, int boundary) {
  unsigned long address = __rosehip_surface_address(surface, x, y, z, sizeof(T), boundary);
  if (!address && boundary == hipBoundaryModeTrap)
    __builtin_trap();
  return reinterpret_cast<T *>(address);
}
} // namespace __rosehip

#define __ROSEHIP_SURFACE(name, row, slice, ...)                                                                       \
  template <class T>                                                                                                   \
  __ROSEHIP_DEVICE__ T name##read(hipSurfaceObject_t surface, __VA_ARGS__, int boundary = hipBoundaryModeZero) {       \
    const T *element = __rosehip::surface_element<T>(surface, x, row, slice, boundary);                                \
    return element ? *element : T();                                                                                   \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __ROSEHIP_DEVICE__ void name##read(T *result, hipSurfaceObject_t surface, __VA_ARGS__,                               \
                                     int boundary = hipBoundaryModeZero) {                                             \
    const T *element = __rosehip::surface_element<T>(surface, x, row, slice, boundary);                                \
    *result = element ? *element : T();                                                                                \
  }                                                                                                                    \
  template <class T>                                                                                                   \
  __ROSEHIP_DEVICE__ void name##write(T value, hipSurfaceObject_t surface, __VA_ARGS__,                                \
                                      int boundary = hipBoundaryModeZero) {                                            \
    if (T *element = __rosehip::surface_element<T>(surface, x, row, slice, boundary))                                  \
      *element = value;                                                                                                \
  }

__ROSEHIP_SURFACE(surf1D, 0, 0, int x)
__ROSEHIP_SURFACE(surf2D, y, 0, int x, int y)
__ROSEHIP_SURFACE(surf3D, y, z, int x, int y, int z)
__ROSEHIP_SURFACE(surf1DLayered, 0, layer, int x, int layer)
__ROSEHIP_SURFACE(surf2DLayered, y, layer, int x, int y, int layer)
__ROSEHIP_SURFACE(surfCubemap, y, face, int x, int y, int face)
__ROSEHIP_SURFACE(surfCubemapLayered, y, 6 * layer + face, int x, int y, int face, int layer)

#undef __ROSEHIP_SURFACE
