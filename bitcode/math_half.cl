// The functions in half that clang's headers declare. Each is float's, rounded.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define UNARY(name, in_float)                                                                                          \
  half __ocml_##name##_f16(half x) { return in_float((float)x); }                                                      \
  half2 __ocml_##name##_2f16(half2 x) { return (half2)(__ocml_##name##_f16(x.x), __ocml_##name##_f16(x.y)); }
#define FROM_LIBRARY(name)                                                                                             \
  float __ocml_##name##_f32(float);                                                                                    \
  UNARY(name, __ocml_##name##_f32)

FROM_LIBRARY(ceil)
FROM_LIBRARY(cos)
FROM_LIBRARY(exp)
FROM_LIBRARY(exp10)
FROM_LIBRARY(exp2)
FROM_LIBRARY(fabs)
FROM_LIBRARY(floor)
FROM_LIBRARY(log)
FROM_LIBRARY(log10)
FROM_LIBRARY(log2)
FROM_LIBRARY(rint)
FROM_LIBRARY(rsqrt)
FROM_LIBRARY(sin)
FROM_LIBRARY(sqrt)
FROM_LIBRARY(trunc)

float __ocml_pown_f32(float, int);
half __ocml_pown_f16(half x, int n) { return __ocml_pown_f32(x, n); }
half2 __ocml_pown_2f16(half2 x, short2 n) { return (half2)(__ocml_pown_f16(x.x, n.x), __ocml_pown_f16(x.y, n.y)); }

half __ocml_fma_f16(half a, half b, half c) { return __builtin_elementwise_fma(a, b, c); }
half2 __ocml_fma_2f16(half2 a, half2 b, half2 c) { return __builtin_elementwise_fma(a, b, c); }
half __ocml_fmax_f16(half a, half b) { return __builtin_fmaxf(a, b); }
half __ocml_fmin_f16(half a, half b) { return __builtin_fminf(a, b); }

int __ocml_isinf_f16(half x) { return __builtin_isinf(x); }
int __ocml_isnan_f16(half x) { return x != x; }
short2 __ocml_isinf_2f16(half2 x) { return -(short2)((short)__ocml_isinf_f16(x.x), (short)__ocml_isinf_f16(x.y)); }
short2 __ocml_isnan_2f16(half2 x) { return x != x; }
