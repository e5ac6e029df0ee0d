/* char1 to double4, and their make_ functions. A vector of three is packed; the others are aligned to their size. */
#pragma once

#include <hip/amd_detail/host_defines.h>

#ifdef __cplusplus

#include <hip/rosehip/vector_class.h>

#define __ROSEHIP_VECTOR_TYPES(name, T)                                                                                \
  using name##1 = HIP_vector_type<T, 1>;                                                                               \
  using name##2 = HIP_vector_type<T, 2>;                                                                               \
  using name##3 = HIP_vector_type<T, 3>;                                                                               \
  using name##4 = HIP_vector_type<T, 4>;

/* As templates, these instantiate only the classes that a program uses, which saves a tenth of a small build. */
#define __ROSEHIP_MAKE(name, T, rank, parameters, ...)                                                                 \
  template <unsigned _Rank = rank>                                                                                     \
  __ROSEHIP_HOST_DEVICE__ constexpr HIP_vector_type<T, _Rank> make_##name##rank parameters {                           \
    return HIP_vector_type<T, _Rank>(__VA_ARGS__);                                                                     \
  }

#else

#define __ROSEHIP_VECTOR_TYPES(name, T)                                                                                \
  typedef struct {                                                                                                     \
    T x;                                                                                                               \
  } name##1;                                                                                                           \
  typedef struct __align__(2 * sizeof(T)) {                                                                            \
    T x, y;                                                                                                            \
  } name##2;                                                                                                           \
  typedef struct {                                                                                                     \
    T x, y, z;                                                                                                         \
  } name##3;                                                                                                           \
  typedef struct __align__(4 * sizeof(T)) {                                                                            \
    T x, y, z, w;                                                                                                      \
  } name##4;

#define __ROSEHIP_MAKE(name, T, rank, parameters, ...)                                                                 \
  __ROSEHIP_HOST_DEVICE__ name##rank make_##name##rank parameters {                                                    \
    name##rank made = {__VA_ARGS__};                                                                                   \
    return made;                                                                                                       \
  }

#endif

#define __ROSEHIP_VECTORS(name, T)                                                                                     \
  __ROSEHIP_VECTOR_TYPES(name, T)                                                                                      \
  __ROSEHIP_MAKE(name, T, 1, (T x), x)                                                                                 \
  __ROSEHIP_MAKE(name, T, 2, (T x, T y), x, y)                                                                         \
  __ROSEHIP_MAKE(name, T, 3, (T x, T y, T z), x, y, z)                                                                 \
  __ROSEHIP_MAKE(name, T, 4, (T x, T y, T z, T w), x, y, z, w)

__ROSEHIP_VECTORS(char, char)
__ROSEHIP_VECTORS(uchar, unsigned char)
__ROSEHIP_VECTORS(short, short)
__ROSEHIP_VECTORS(ushort, unsigned short)
__ROSEHIP_VECTORS(int, int)
__ROSEHIP_VECTORS(uint, unsigned)
__ROSEHIP_VECTORS(long, long)
__ROSEHIP_VECTORS(ulong, unsigned long)
__ROSEHIP_VECTORS(longlong, long long)
__ROSEHIP_VECTORS(ulonglong, unsigned long long)
__ROSEHIP_VECTORS(float, float)
__ROSEHIP_VECTORS(double, double)

#undef __ROSEHIP_VECTORS
#undef __ROSEHIP_MAKE
#undef __ROSEHIP_VECTOR_TYPES
