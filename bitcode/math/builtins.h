// Where clang's __builtin_ math functions arrive, which its own headers and libstdc++ call.
#pragma once

#define UNARY(entry, name)                                                                                             \
  real entry(real x) { return OCML(name)(x); }
#define BINARY(entry, name)                                                                                            \
  real entry(real x, real y) { return OCML(name)(x, y); }

// The device linker sends the intrinsic llvm.NAME to __rosehip_llvm_NAME.
#define INTRINSIC(arity, name) arity(SUFFIXED(__rosehip_llvm_##name), name)
INTRINSIC(UNARY, exp)
INTRINSIC(UNARY, exp2)
INTRINSIC(UNARY, exp10)
INTRINSIC(UNARY, log)
INTRINSIC(UNARY, log2)
INTRINSIC(UNARY, log10)
INTRINSIC(UNARY, sin)
INTRINSIC(UNARY, cos)
INTRINSIC(UNARY, tan)
INTRINSIC(UNARY, asin)
INTRINSIC(UNARY, acos)
INTRINSIC(UNARY, atan)
INTRINSIC(UNARY, sinh)
INTRINSIC(UNARY, cosh)
INTRINSIC(UNARY, tanh)
INTRINSIC(BINARY, atan2)
INTRINSIC(BINARY, pow)

// This intrinsic's name also has the type of its exponent.
#define JOINED(a, b) a##b
#define WITH_INT(name) JOINED(name, _i32)
real WITH_INT(SUFFIXED(__rosehip_llvm_ldexp))(real x, int n) { return OCML(ldexp)(x, n); }

// The rest have no intrinsic, and are called by their names in C.
#define LIBRARY_CALL(arity, name) arity(C_NAME(name), name)
LIBRARY_CALL(UNARY, acosh)
LIBRARY_CALL(UNARY, asinh)
LIBRARY_CALL(UNARY, atanh)
LIBRARY_CALL(UNARY, cbrt)
LIBRARY_CALL(UNARY, erf)
LIBRARY_CALL(UNARY, erfc)
LIBRARY_CALL(UNARY, expm1)
LIBRARY_CALL(UNARY, lgamma)
LIBRARY_CALL(UNARY, log1p)
LIBRARY_CALL(UNARY, logb)
LIBRARY_CALL(UNARY, tgamma)
LIBRARY_CALL(BINARY, fdim)
LIBRARY_CALL(BINARY, hypot)
LIBRARY_CALL(BINARY, nextafter)
LIBRARY_CALL(BINARY, remainder)
real C_NAME(scalbn)(real x, int n) { return OCML(ldexp)(x, n); }
int C_NAME(ilogb)(real x) { return OCML(ilogb)(x); }

// The other way about: AMD's library has these, which clang's headers declare and then replace by built-in functions.
#define ELEMENTWISE(name)                                                                                              \
  real OCML(name)(real x) { return __builtin_elementwise_##name(x); }
ELEMENTWISE(ceil)
ELEMENTWISE(floor)
ELEMENTWISE(nearbyint)
ELEMENTWISE(rint)
ELEMENTWISE(round)
ELEMENTWISE(sqrt)
ELEMENTWISE(trunc)
real OCML(fabs)(real x) { return __builtin_elementwise_abs(x); }
real OCML(copysign)(real x, real y) { return __builtin_elementwise_copysign(x, y); }
real OCML(fmax)(real x, real y) { return __builtin_elementwise_maxnum(x, y); }
real OCML(fmin)(real x, real y) { return __builtin_elementwise_minnum(x, y); }
real OCML(fma)(real x, real y, real z) { return __builtin_elementwise_fma(x, y, z); }
real OCML(scalbn)(real x, int n) { return OCML(ldexp)(x, n); }
int OCML(isfinite)(real x) { return __builtin_isfinite(x); }
int OCML(isinf)(real x) { return __builtin_isinf(x); }
int OCML(isnan)(real x) { return __builtin_isnan(x); }
int OCML(signbit)(real x) { return __builtin_signbit(x); }
