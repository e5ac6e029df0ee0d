// Floating-point arithmetic. The approximations in float are in math/approximate.h.
#pragma once

float BUILTIN(exp2_f32)(float), BUILTIN(log_f32)(float), BUILTIN(sin_f32)(float), BUILTIN(cos_f32)(float);
float BUILTIN(rcp_f32)(float), BUILTIN(rsq_f32)(float), BUILTIN(sqrt_f32)(float);
float __ocml_ldexp_f32(float, int);
double __ocml_ldexp_f64(double, int);

double BUILTIN(rcp_f64)(double x) { return 1 / x; }
double BUILTIN(rsq_f64)(double x) { return 1 / __builtin_sqrt(x); }
double BUILTIN(sqrt_f64)(double x) { return __builtin_sqrt(x); }

#define APPROXIMATION(instruction, builtin)                                                                            \
  half BUILTIN(builtin##_f16)(half x) { return BUILTIN(builtin##_f32)(x); }                                            \
  UNARY(v_##instruction##_f16, half, half, BUILTIN(builtin##_f32)(a))                                                  \
  UNARY(v_##instruction##_f32, float, float, BUILTIN(builtin##_f32)(a))
APPROXIMATION(exp, exp2)
APPROXIMATION(log, log)
APPROXIMATION(sin, sin)
APPROXIMATION(cos, cos)
APPROXIMATION(rcp, rcp)
APPROXIMATION(rsq, rsq)
APPROXIMATION(sqrt, sqrt)
UNARY(v_rcp_iflag_f32, float, float, 1 / a)
UNARY(v_rcp_f64, double, double, BUILTIN(rcp_f64)(a))
UNARY(v_rsq_f64, double, double, BUILTIN(rsq_f64)(a))
UNARY(v_sqrt_f64, double, double, BUILTIN(sqrt_f64)(a))

float BUILTIN(rsq_clamp_f32)(float x) {
  return __builtin_fmaxf(__builtin_fminf(BUILTIN(rsq_f32)(x), FLT_MAX), -FLT_MAX);
}
double BUILTIN(rsq_clamp_f64)(double x) {
  return __builtin_fmax(__builtin_fmin(BUILTIN(rsq_f64)(x), DBL_MAX), -DBL_MAX);
}

#define FMA __builtin_elementwise_fma

// Each instruction rounds its own result, whatever follows it.
#pragma OPENCL FP_CONTRACT OFF

// A NaN loses to a number, and -0 is below +0.
#define EXTREMES(suffix, T, Bits)                                                                                      \
  BINARY(v_min_##suffix, T, a == b ? as_##T((Bits)(as_##Bits(a) | as_##Bits(b))) : a < b || b != b ? a : b)            \
  BINARY(v_max_##suffix, T, a == b ? as_##T((Bits)(as_##Bits(a) & as_##Bits(b))) : a > b || b != b ? a : b)            \
  TERNARY(v_min3_##suffix, T, INSTRUCTION(v_min_##suffix)(INSTRUCTION(v_min_##suffix)(a, b), c))                       \
  TERNARY(v_max3_##suffix, T, INSTRUCTION(v_max_##suffix)(INSTRUCTION(v_max_##suffix)(a, b), c))                       \
  /* A NaN among the three gives the least of the others. */                                                           \
  T BUILTIN(fmed3_##suffix)(T a, T b, T c) {                                                                           \
    T low = INSTRUCTION(v_min_##suffix)(a, b), high = INSTRUCTION(v_max_##suffix)(a, b);                               \
    T middle = INSTRUCTION(v_max_##suffix)(low, INSTRUCTION(v_min_##suffix)(high, c));                                 \
    return a != a || b != b || c != c ? INSTRUCTION(v_min_##suffix)(low, c) : middle;                                  \
  }                                                                                                                    \
  TERNARY(v_med3_##suffix, T, BUILTIN(fmed3_##suffix)(a, b, c))

// A half has no ldexp or frexp of its own, and uses float's.
#define PARTS(suffix, T, Bits, Exponent, exponent_suffix, wide_suffix, frexp)                                          \
  T INSTRUCTION(v_ldexp_##suffix)(T a, Exponent n) { return __ocml_ldexp_##wide_suffix(a, n); }                        \
  T BUILTIN(frexp_mant_##suffix)(T x) {                                                                                \
    int exponent;                                                                                                      \
    return __builtin_isfinite(x) ? frexp(x, &exponent) : x;                                                            \
  }                                                                                                                    \
  Exponent BUILTIN(frexp_exp_##exponent_suffix##_##suffix)(T x) {                                                      \
    int exponent;                                                                                                      \
    (void)frexp(x, &exponent);                                                                                         \
    return __builtin_isfinite(x) ? exponent : 0;                                                                       \
  }                                                                                                                    \
  /* It stays below one, even for a tiny negative number. */                                                           \
  T BUILTIN(fract_##suffix)(T x) {                                                                                     \
    T fraction = x - __builtin_elementwise_floor(x);                                                                   \
    return fraction == 1 ? as_##T((Bits)(as_##Bits(fraction) - 1)) : fraction;                                         \
  }                                                                                                                    \
  UNARY(v_frexp_mant_##suffix, T, T, BUILTIN(frexp_mant_##suffix)(a))                                                  \
  UNARY(v_frexp_exp_##exponent_suffix##_##suffix, Exponent, T, BUILTIN(frexp_exp_##exponent_suffix##_##suffix)(a))     \
  UNARY(v_fract_##suffix, T, T, BUILTIN(fract_##suffix)(a))

#define ARITHMETIC(suffix, T)                                                                                          \
  BINARY(v_add_##suffix, T, a + b)                                                                                     \
  BINARY(v_sub_##suffix, T, a - b)                                                                                     \
  BINARY(v_subrev_##suffix, T, b - a)                                                                                  \
  BINARY(v_mul_##suffix, T, (a * b))                                                                                   \
  TERNARY(v_fma_##suffix, T, FMA(a, b, c))                                                                             \
  TERNARY(v_fmac_##suffix, T, FMA(a, b, c))                                                                            \
  TERNARY(v_fmaak_##suffix, T, FMA(a, b, c))                                                                           \
  TERNARY(v_fmamk_##suffix, T, FMA(a, b, c))                                                                           \
  TERNARY(v_mad_##suffix, T, (a * b) + c)                                                                              \
  TERNARY(v_mac_##suffix, T, (a * b) + c)                                                                              \
  TERNARY(v_madak_##suffix, T, (a * b) + c)                                                                            \
  TERNARY(v_madmk_##suffix, T, (a * b) + c)                                                                            \
  UNARY(v_floor_##suffix, T, T, __builtin_elementwise_floor(a))                                                        \
  UNARY(v_ceil_##suffix, T, T, __builtin_elementwise_ceil(a))                                                          \
  UNARY(v_trunc_##suffix, T, T, __builtin_elementwise_trunc(a))                                                        \
  UNARY(v_rndne_##suffix, T, T, __builtin_elementwise_roundeven(a))                                                    \
  /* The modifier `clamp`, which makes a NaN zero. */                                                                  \
  T __rosehip_clamp_##suffix(T a) { return a > 1 ? 1 : a > 0 ? a : 0; }

ARITHMETIC(f16, half)
ARITHMETIC(f32, float)
ARITHMETIC(f64, double)
EXTREMES(f16, half, ushort)
EXTREMES(f32, float, uint)
EXTREMES(f64, double, ulong)
PARTS(f16, half, ushort, short, i16, f32, __builtin_frexpf)
PARTS(f32, float, uint, int, i32, f32, __builtin_frexpf)
PARTS(f64, double, ulong, int, i32, f64, __builtin_frexp)

// Zero times anything is zero.
BINARY(v_mul_legacy_f32, float, a == 0 || b == 0 ? 0 : a * b)

// Each source is a float, or a half that the device linker has widened.
TERNARY(v_fma_mix_f32, float, FMA(a, b, c))
TERNARY(v_mad_mix_f32, float, (a * b) + c)
#define MIXED(name, value)                                                                                             \
  half INSTRUCTION(name)(float a, float b, float c) { return value; }
MIXED(v_fma_mixlo_f16, FMA(a, b, c))
MIXED(v_fma_mixhi_f16, FMA(a, b, c))
MIXED(v_mad_mixlo_f16, (a * b) + c)
MIXED(v_mad_mixhi_f16, (a * b) + c)

// The face of a cube that a direction points at, its two coordinates there, and twice its major axis.
static float4 on_cube(float x, float y, float z) {
  if (__builtin_fabsf(z) >= __builtin_fabsf(x) && __builtin_fabsf(z) >= __builtin_fabsf(y))
    return (float4)(z < 0 ? 5 : 4, z < 0 ? -x : x, -y, 2 * z);
  if (__builtin_fabsf(y) >= __builtin_fabsf(x))
    return (float4)(y < 0 ? 3 : 2, x, y < 0 ? -z : z, 2 * y);
  return (float4)(x < 0 ? 1 : 0, x < 0 ? z : -z, -y, 2 * x);
}

#define CUBE(name, part)                                                                                               \
  TERNARY(v_##name##_f32, float, on_cube(a, b, c)[part])                                                               \
  SAME_3(BUILTIN(name), float, float, float, float, INSTRUCTION(v_##name##_f32))
CUBE(cubeid, 0)
CUBE(cubesc, 1)
CUBE(cubetc, 2)
CUBE(cubema, 3)
