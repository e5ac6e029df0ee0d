// The five types that arithmetic is done in, and the types that they are stored as.
#pragma once

#include <hip/hip_runtime.h>
#include <hip/library_types.h>
#include <type_traits>

#define ANYWHERE __host__ __device__ inline

namespace blas {

using Index = int64_t;

template <class R> struct Complex {
  R re, im;
  Complex() = default;
  ANYWHERE Complex(R re, R im = 0) : re(re), im(im) {}

  friend ANYWHERE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend ANYWHERE Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend ANYWHERE Complex operator-(Complex a, Complex b) { return a + -b; }
  friend ANYWHERE Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend ANYWHERE bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }

  // Smith's method, which squares nothing.
  friend ANYWHERE Complex operator/(Complex a, Complex b) {
    if (fabs(b.re) < fabs(b.im))
      a = {a.im, -a.re}, b = {b.im, -b.re};
    R ratio = b.im / b.re, size = b.re + b.im * ratio;
    return {(a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size};
  }
};

template <class T> ANYWHERE T real(T x) { return x; }
template <class T> ANYWHERE T imag(T) { return 0; }
template <class T> ANYWHERE T conj(T x) { return x; }
template <class R> ANYWHERE R real(Complex<R> x) { return x.re; }
template <class R> ANYWHERE R imag(Complex<R> x) { return x.im; }
template <class R> ANYWHERE Complex<R> conj(Complex<R> x) { return {x.re, -x.im}; }

template <class T> using Real = decltype(real(T()));
template <class T> constexpr bool IS_COMPLEX = !std::is_same_v<T, Real<T>>;

// A real factor must not mix the parts, where zero times an infinity would give a NaN.
template <class T> ANYWHERE T scaled(T factor, T x) {
  if constexpr (IS_COMPLEX<T>)
    if (factor.im == 0)
      return {factor.re * x.re, factor.re * x.im};
  return factor * x;
}

// Each type of arithmetic reads only the types that it serves, so that no kernel in single precision needs double.
template <class T> ANYWHERE T load(const void *data, hipDataType type, Index at) {
  if constexpr (std::is_same_v<T, float>) {
    if (type == HIP_R_16F)
      return static_cast<const _Float16 *>(data)[at];
    if (type == HIP_R_16BF)
      return static_cast<const __bf16 *>(data)[at];
  } else if constexpr (std::is_same_v<T, unsigned>) {
    if (type == HIP_R_8I)
      return static_cast<const int8_t *>(data)[at];
  } else if constexpr (IS_COMPLEX<T>) {
    if (type == HIP_R_32F || type == HIP_R_64F)
      return static_cast<const Real<T> *>(data)[at];
  }
  return static_cast<const T *>(data)[at];
}

template <class T> ANYWHERE void store(void *data, hipDataType type, Index at, T value) {
  if constexpr (std::is_same_v<T, float>) {
    if (type == HIP_R_16F)
      return void(static_cast<_Float16 *>(data)[at] = value);
    if (type == HIP_R_16BF)
      return void(static_cast<__bf16 *>(data)[at] = value);
  }
  static_cast<T *>(data)[at] = value;
}

inline bool is_half(hipDataType type) { return type == HIP_R_16F || type == HIP_R_16BF; }
inline bool is_complex(hipDataType type) { return type == HIP_C_32F || type == HIP_C_64F; }
inline hipDataType real_type(hipDataType type) {
  return type == HIP_C_32F ? HIP_R_32F : type == HIP_C_64F ? HIP_R_64F : type;
}

// The type in which arithmetic on a stored one is done.
inline hipDataType working_type(hipDataType type) { return is_half(type) ? HIP_R_32F : type; }

ANYWHERE Index bytes_of(hipDataType type) {
  switch (type) {
  case HIP_R_8I:
    return 1;
  case HIP_R_16F:
  case HIP_R_16BF:
    return 2;
  case HIP_R_32F:
  case HIP_R_32I:
    return 4;
  case HIP_C_64F:
    return 16;
  default:
    return 8;
  }
}

// Calls `action` with a value of the working type of floats, or of complex numbers.
template <class Action> void with_type(hipDataType type, Action action) {
  switch (working_type(type)) {
  case HIP_R_32F:
    return action(float());
  case HIP_R_64F:
    return action(double());
  case HIP_C_32F:
    return action(Complex<float>());
  default:
    return action(Complex<double>());
  }
}

} // namespace blas
