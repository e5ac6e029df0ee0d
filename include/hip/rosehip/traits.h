// The little of <type_traits> that these headers need: hipRTC compiles them without that header.
#pragma once

#include <hip/amd_detail/host_defines.h>

namespace __rosehip {

template <bool, class T = void> struct enable {};
template <class T> struct enable<true, T> {
  using type = T;
};
template <bool Condition, class T = int> using when = typename enable<Condition, T>::type;

// Keeps a parameter out of template argument deduction.
template <class T> using exactly = typename enable<true, T>::type;

template <class T> struct is_real {
  static constexpr bool value = __is_same(T, float) || __is_same(T, double) || __is_same(T, long double);
};

template <class T> struct is_integer {
  static constexpr bool value =
      __is_same(T, bool) || __is_same(T, char) || __is_same(T, signed char) || __is_same(T, unsigned char) ||
      __is_same(T, short) || __is_same(T, unsigned short) || __is_same(T, int) || __is_same(T, unsigned) ||
      __is_same(T, long) || __is_same(T, unsigned long) || __is_same(T, long long) || __is_same(T, unsigned long long);
};

template <class T> using when_real = when<is_real<T>::value>;
template <class T> using when_number = when<is_real<T>::value || is_integer<T>::value>;

template <class T> __host__ __device__ T &&value_of() noexcept;

template <class To> __host__ __device__ void accept(To) noexcept;
template <class From, class To> using when_converts = decltype(accept<To>(value_of<From>()), 0);

template <class To, class From> __ROSEHIP_HOST_DEVICE__ To bit_cast(const From &from) {
  static_assert(sizeof(To) == sizeof(From), "the two types must have the same size");
  To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

} // namespace __rosehip
