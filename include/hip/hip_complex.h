/* Complex numbers as float2 and double2, with the real part in x. Their operators are those of vectors: use hipCmul
 * and hipCdiv to multiply and divide. */
#pragma once

#include <hip/hip_vector_types.h>
#ifndef __HIPCC_RTC__
#include <math.h>
#endif

typedef float2 hipFloatComplex;
typedef double2 hipDoubleComplex;
typedef hipFloatComplex hipComplex;

/* hipCdiv scales its divisor, whose square might leave the range. A power of two changes no digit of the result. */
#define __ROSEHIP_COMPLEX(Complex, Real, f)                                                                            \
  __ROSEHIP_HOST_DEVICE__ Complex make_##Complex(Real x, Real y) { return make_##Real##2(x, y); }                      \
  __ROSEHIP_HOST_DEVICE__ Real hipCreal##f(Complex z) { return z.x; }                                                  \
  __ROSEHIP_HOST_DEVICE__ Real hipCimag##f(Complex z) { return z.y; }                                                  \
  __ROSEHIP_HOST_DEVICE__ Real hipCsqabs##f(Complex z) { return z.x * z.x + z.y * z.y; }                               \
  __ROSEHIP_HOST_DEVICE__ Real hipCabs##f(Complex z) { return hypot##f(z.x, z.y); }                                    \
  __ROSEHIP_HOST_DEVICE__ Complex hipConj##f(Complex z) { return make_##Complex(z.x, -z.y); }                          \
  __ROSEHIP_HOST_DEVICE__ Complex hipCadd##f(Complex a, Complex b) { return make_##Complex(a.x + b.x, a.y + b.y); }    \
  __ROSEHIP_HOST_DEVICE__ Complex hipCsub##f(Complex a, Complex b) { return make_##Complex(a.x - b.x, a.y - b.y); }    \
  __ROSEHIP_HOST_DEVICE__ Complex hipCmul##f(Complex a, Complex b) {                                                   \
    return make_##Complex(a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y);                                               \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ Complex hipCfma##f(Complex a, Complex b, Complex c) {                                        \
    return make_##Complex(a.x * b.x + c.x - a.y * b.y, a.y * b.x + c.y + a.x * b.y);                                   \
  }                                                                                                                    \
  __ROSEHIP_HOST_DEVICE__ Complex hipCdiv##f(Complex a, Complex b) {                                                   \
    int exponent;                                                                                                      \
    (void)frexp##f(fabs##f(b.x) > fabs##f(b.y) ? b.x : b.y, &exponent);                                                \
    Real x = ldexp##f(b.x, -exponent), y = ldexp##f(b.y, -exponent), norm = b.x * x + b.y * y;                         \
    return make_##Complex((a.x * x + a.y * y) / norm, (a.y * x - a.x * y) / norm);                                     \
  }

__ROSEHIP_COMPLEX(hipFloatComplex, float, f)
__ROSEHIP_COMPLEX(hipDoubleComplex, double, )

#undef __ROSEHIP_COMPLEX

__ROSEHIP_HOST_DEVICE__ hipComplex make_hipComplex(float x, float y) { return make_hipFloatComplex(x, y); }

__ROSEHIP_HOST_DEVICE__ hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) {
  return make_hipFloatComplex((float)z.x, (float)z.y);
}

__ROSEHIP_HOST_DEVICE__ hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) {
  return make_hipDoubleComplex(z.x, z.y);
}
