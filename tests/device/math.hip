// Every math function keeps its error bound over its whole domain, with zeros, denormals, infinities and NaN.
// The bounds are HIP's documented ones, where it has any. The output is the measured table; an argument sets how many
// random samples each function gets.
// TIMEOUT: 400
#include "parts/references.h"

// clang-format off
#define IN_LIBM(ROW, name, float_bound, double_bound, low, high) \
  ROW(name, float_bound, double_bound, low, high, CALL(name, x), name##l(x))

#define EXPONENTIAL(ROW) \
  IN_LIBM(ROW, exp, 1, 1, -110, 110) \
  IN_LIBM(ROW, exp2, 1, 1, -160, 160) \
  IN_LIBM(ROW, exp10, 1, 1, -50, 50) \
  IN_LIBM(ROW, expm1, 1, 1, -10, 10) \
  IN_LIBM(ROW, log, 1, 1, 0, 4) \
  IN_LIBM(ROW, log2, 1, 1, 0, 4) \
  IN_LIBM(ROW, log10, 1, 1, 0, 4) \
  IN_LIBM(ROW, log1p, 1, 1, -1, 4) \
  IN_LIBM(ROW, sinh, 1, 1, -5, 5) \
  IN_LIBM(ROW, cosh, 1, 1, -5, 5) \
  IN_LIBM(ROW, tanh, 1, 1, -5, 5) \
  IN_LIBM(ROW, asinh, 1, 1, -10, 10) \
  IN_LIBM(ROW, acosh, 1, 1, 1, 4) \
  IN_LIBM(ROW, atanh, 1, 1, -1, 1) \
  IN_LIBM(ROW, cbrt, 1, 1, -100, 100) \
  ROW(rcbrt, 1, 1, -100, 100, CALL(rcbrt, x), 1 / cbrtl(x)) \
  ROW(pow, 1, 1, -4, 30, CALL(pow, x, y), powl(x, y)) \
  ROW(pow_near_1, 1, 1, -1, 1, CALL(pow, 1 + x / 2, 256 * y), powl(1 + x / 2, 256 * y)) \
  ROW(powi, 1, 1, -10, 10, CALL(powi, x, n), powl(x, n))

#define GEOMETRIC(ROW) \
  ROW(sin, 1, 1, -40, 40, CALL(sin, x), sinl(x)) \
  ROW(cos, 1, 1, -40, 40, CALL(cos, x), cosl(x)) \
  ROW(tan, 1, 1, -40, 40, CALL(tan, x), tanl(x)) \
  ROW(sin_huge, 1, 1, -1e6, 1e6, CALL(sin, x), sinl(x)) \
  ROW(cos_huge, 1, 1, -1e6, 1e6, CALL(cos, x), cosl(x)) \
  ROW(tan_huge, 1, 1, -1e6, 1e6, CALL(tan, x), tanl(x)) \
  ROW(sinpi, 1, 1, -4, 4, CALL(sinpi, x), sinpi_exact(x)) \
  ROW(cospi, 1, 1, -4, 4, CALL(cospi, x), cospi_exact(x)) \
  ROW(sincos, 1, 1, -9, 9, (CALL(sincos, x, &y, &z), n & 1 ? y : z), (n & 1 ? sinl : cosl)(x)) \
  ROW(sincospi, 1, 1, -4, 4, (CALL(sincospi, x, &y, &z), n & 1 ? y : z), (n & 1 ? sinpi_exact : cospi_exact)(x)) \
  IN_LIBM(ROW, asin, 1, 1, -1, 1) \
  IN_LIBM(ROW, acos, 1, 1, -1, 1) \
  IN_LIBM(ROW, atan, 1, 1, -4, 4) \
  ROW(atan2, 1, 1, -4, 4, CALL(atan2, x, y), atan2l(x, y)) \
  ROW(sqrt, 0, 0, 0, 100, CALL(sqrt, x), std::sqrt(x)) \
  ROW(rsqrt, 1, 1, 0, 100, CALL(rsqrt, x), 1 / sqrtl(x)) \
  ROW(hypot, 1, 1, -10, 10, CALL(hypot, x, y), hypotl(x, y)) \
  ROW(rhypot, 1, 1, -10, 10, CALL(rhypot, x, y), 1 / hypotl(x, y)) \
  ROW(norm3d, 1, 1, -10, 10, CALL(norm3d, x, y, z), length_exact(x, y, z, 0)) \
  ROW(rnorm3d, 1, 1, -10, 10, CALL(rnorm3d, x, y, z), 1 / length_exact(x, y, z, 0)) \
  ROW(norm4d, 1, 1, -10, 10, CALL(norm4d, x, y, z, w), length_exact(x, y, z, w)) \
  ROW(rnorm4d, 1, 1, -10, 10, CALL(rnorm4d, x, y, z, w), 1 / length_exact(x, y, z, w))

#define STATISTICAL(ROW) \
  IN_LIBM(ROW, erf, 2, 2, -4, 4) \
  IN_LIBM(ROW, erfc, 2, 2, -4, 11) \
  ROW(erfcx, 2, 2, -4, 11, CALL(erfcx, x), erfcx_exact(x)) \
  ROW(erfinv, 3, 3, -1, 1, CALL(erfinv, x), erfinv_exact(x)) \
  ROW(erfcinv, 3, 3, 0, 2, CALL(erfcinv, x), erfcinv_exact(x)) \
  ROW(normcdf, 3, 3, -15, 6, CALL(normcdf, x), normcdf_exact(x)) \
  ROW(normcdfinv, 5, 5, 0, 1, CALL(normcdfinv, x), 0 - M_SQRT2l * erfcinv_exact(2.0L * x)) \
  ROW(lgamma, 2, 2, -5, 12, CALL(lgamma, x), lgamma_exact(x)) \
  IN_LIBM(ROW, tgamma, 3, 3, -20, 40)

#define BESSEL(ROW) \
  ROW(j0, 8, 8, -20, 20, CALL(j0, x), oscillating_beyond_8(j0l(x), 0, x)) \
  ROW(j1, 8, 8, -20, 20, CALL(j1, x), oscillating_beyond_8(j1l(x), 1, x)) \
  ROW(y0, 8, 8, 0, 20, CALL(y0, x), oscillating_beyond_8(y0l(x), 0, x)) \
  ROW(y1, 8, 8, 0, 20, CALL(y1, x), oscillating_beyond_8(y1l(x), 1, x)) \
  ROW(jn, 20, 20, -30, 30, CALL(jn, n, x), oscillating(jnl(n, x), n, x)) \
  ROW(yn, 20, 20, 0, 30, CALL(yn, n, x) + 0, oscillating(ynl(n, x), n, x) + 0) \
  ROW(cyl_bessel_i0, 2, 2, -30, 30, CALL(cyl_bessel_i0, x), bessel_i_exact(0, x)) \
  ROW(cyl_bessel_i1, 2, 2, -30, 30, CALL(cyl_bessel_i1, x), bessel_i_exact(1, x))

#define SAME_AS_HOST(ROW, name, ...) ROW(name, 0, 0, -10, 10, CALL(name, __VA_ARGS__), std::name(__VA_ARGS__))
#define EXACT(ROW) \
  ROW(divide, 0, 0, -10, 10, x / y, x / y) \
  SAME_AS_HOST(ROW, fma, x, y, z) \
  SAME_AS_HOST(ROW, fmod, x, y) \
  SAME_AS_HOST(ROW, remainder, x, y) \
  SAME_AS_HOST(ROW, fdim, x, y) \
  SAME_AS_HOST(ROW, copysign, x, y) \
  SAME_AS_HOST(ROW, nextafter, x, y) \
  SAME_AS_HOST(ROW, fabs, x) \
  SAME_AS_HOST(ROW, ceil, x) \
  SAME_AS_HOST(ROW, floor, x) \
  SAME_AS_HOST(ROW, trunc, x) \
  SAME_AS_HOST(ROW, round, x) \
  SAME_AS_HOST(ROW, rint, x) \
  SAME_AS_HOST(ROW, nearbyint, x) \
  SAME_AS_HOST(ROW, logb, x) \
  SAME_AS_HOST(ROW, ldexp, x, n * n * n) \
  SAME_AS_HOST(ROW, scalbn, x, n) \
  SAME_AS_HOST(ROW, scalbln, x, long(n) * (1l << 36)) \
  ROW(lround, 0, 0, -10, 10, CALL(lround, within(x == x ? x : 0, 0x1p62)), std::lround(within(x == x ? x : 0, 0x1p62))) \
  ROW(llrint, 0, 0, -10, 10, CALL(llrint, within(x == x ? x : 0, 0x1p62)), std::llrint(within(x == x ? x : 0, 0x1p62))) \
  ROW(fmax, 0, 0, -10, 10, CALL(fmax, quiet(x), quiet(y)) + 0, std::fmax(quiet(x), quiet(y)) + 0) \
  ROW(fmin, 0, 0, -10, 10, CALL(fmin, quiet(x), quiet(y)) + 0, std::fmin(quiet(x), quiet(y)) + 0) \
  ROW(ilogb, 0, 0, -10, 10, CALL(ilogb, x), T(std::ilogb(x))) \
  ROW(frexp, 0, 0, -10, 10, (y = CALL(frexp, x, &n), y + 2 * n), (y = std::frexp(x, &n), y + 2 * n)) \
  ROW(modf, 0, 0, -10, 10, (z = CALL(modf, x, &y), n & 1 ? y : z), (z = std::modf(x, &y), n & 1 ? y : z)) \
  ROW(remquo, 0, 0, -10, 10, (z = CALL(remquo, x, y, &n), z == z ? n % 8 : z), \
      (z = std::remquo(x, y, &n), z == z ? n % 8 : z)) \
  ROW(classify, 0, 0, -10, 10, classify(x), classify(x))

#define OPERATION(ROW, name, mode, host_mode, in_float, in_double, operands, result) \
  ROW(name##_##mode, 0, 0, -10, 10, EITHER(in_float##_##mode operands, in_double##_##mode operands), \
      in_mode(host_mode, x, y, z, [](T x, T y, T z) { return result; }))
#define IN_MODE(ROW, mode, host_mode) \
  OPERATION(ROW, add, mode, host_mode, __fadd, __dadd, (x, y), x + y) \
  OPERATION(ROW, sub, mode, host_mode, __fsub, __dsub, (x, y), x - y) \
  OPERATION(ROW, mul, mode, host_mode, __fmul, __dmul, (x, y), x * y) \
  OPERATION(ROW, div, mode, host_mode, __fdiv, __ddiv, (x, y), x / y) \
  OPERATION(ROW, rcp, mode, host_mode, __frcp, __drcp, (x), 1 / x) \
  OPERATION(ROW, sqrt, mode, host_mode, __fsqrt, __dsqrt, (x), std::sqrt(x)) \
  OPERATION(ROW, fma, mode, host_mode, __fmaf, __fma, (x, y, z), std::fma(x, y, z))
#define ROUNDED(ROW) \
  IN_MODE(ROW, rn, FE_TONEAREST) \
  IN_MODE(ROW, rz, FE_TOWARDZERO) \
  IN_MODE(ROW, ru, FE_UPWARD) \
  IN_MODE(ROW, rd, FE_DOWNWARD) \
  ROW(never_fused, 0, 0, -10, 10, EITHER(__fadd_rn(__fmul_rn(x, y), z), __dadd_rn(__dmul_rn(x, y), z)), \
      in_mode(FE_TONEAREST, x * y, y, z, [](T product, T, T z) { return product + z; }))

// The errors of the fast sines are absolute, and those of the fast exponentials grow with the argument.
#define FAST(ROW) \
  ROW(__expf, 16, 0, -10, 10, __expf(within(x, 10)), expl(within(x, 10))) \
  ROW(__exp10f, 16, 0, -4, 4, __exp10f(within(x, 4)), exp10l(within(x, 4))) \
  ROW(__logf, 1, 0, 0, 4, __logf(x), logl(x)) \
  ROW(__log2f, 1, 0, 0, 4, __log2f(x), log2l(x)) \
  ROW(__log10f, 1, 0, 0, 4, __log10f(x), log10l(x)) \
  ROW(__powf, 1, 0, 0, 4, __powf(x, y), powl(x, y)) \
  ROW(__sinf, 4, 0, -4, 4, __sinf(within(x, 4)) + 0, (error_scale = 1, sinl(within(x, 4)) + 0)) \
  ROW(__cosf, 4, 0, -4, 4, __cosf(within(x, 4)), (error_scale = 1, cosl(within(x, 4)))) \
  ROW(__tanf, 6, 0, -1, 1, __tanf(within(x, 1)) + 0, (error_scale = 1, tanl(within(x, 1)) + 0)) \
  ROW(__frsqrt_rn, 1, 0, 0, 100, __frsqrt_rn(x), 1 / sqrtl(x)) \
  ROW(__fdividef, 2, 0, -10, 10, __fdividef(x, y), Exact(x) / y)
// clang-format on

template <class T> __host__ __device__ T within(T x, double limit) { return std::fabs(x) > T(limit) ? 1 : x; }
template <class T> __host__ __device__ T quiet(T x) { return x == x ? x : T(NAN); }
template <class T> __host__ __device__ int classify(T x) {
  return std::fpclassify(x) << 5 | std::isnan(x) << 4 | std::isinf(x) << 3 | std::isfinite(x) << 2 |
         std::isnormal(x) << 1 | std::signbit(x);
}

DEFINE_GROUP(exponential, EXPONENTIAL)
DEFINE_GROUP(geometric, GEOMETRIC)
DEFINE_GROUP(statistical, STATISTICAL)
DEFINE_GROUP(bessel, BESSEL)
DEFINE_GROUP(exact, EXACT)
DEFINE_GROUP(rounded, ROUNDED)
DEFINE_GROUP(fast, FAST)

template <class T> void measure_all() {
  exponential<T>();
  geometric<T>();
  statistical<T>();
  bessel<T>();
  exact<T>();
  rounded<T>();
}

int main(int argc, char **argv) {
  if (argc > 1)
    samples = std::atoi(argv[1]);
  measure_all<float>();
  measure_all<double>();
  fast<float>();
  return failures != 0;
}
