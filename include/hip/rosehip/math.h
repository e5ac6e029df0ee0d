// The math functions that clang's own headers do not supply.
#pragma once

#define __ROSEHIP_BESSEL(name, Real, function)                                                                         \
  extern "C" __device__ __attribute__((const)) Real function(int order, Real x);                                       \
  static __device__ inline __attribute__((always_inline)) Real name(int order, Real x) { return function(order, x); }

__ROSEHIP_BESSEL(jnf, float, __rosehip_jn_f32)
__ROSEHIP_BESSEL(ynf, float, __rosehip_yn_f32)
__ROSEHIP_BESSEL(jn, double, __rosehip_jn_f64)
__ROSEHIP_BESSEL(yn, double, __rosehip_yn_f64)

#undef __ROSEHIP_BESSEL
