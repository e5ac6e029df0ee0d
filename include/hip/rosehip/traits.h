// The little of <type_traits> that these headers need: hipRTC compiles them without that header.
#pragma once

#include <hip/amd_detail/host_defines.h>

namespace __rosehip {

template <bool, class T = void> struct enable {};
template <class T> struct enable<true, T> {
  using type = T;
};
template <bool _Condition, class T = int> using when = typename enable<_Condition, T>::type;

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

template <class _To> __host__ __device__ void accept(_To) noexcept;
template <class _From, class _To> using when_converts = decltype(accept<_To>(value_of<_From>()), 0);

template <class _To, class _From> __ROSEHIP_HOST_DEVICE__ _To bit_cast(const _From &from) {
  static_assert(sizeof(_To) == sizeof(_From), "the two types must have the same size");
  _To to;
  __builtin_memcpy(static_cast<void *>(&to), &from, sizeof to);
  return to;
}

} // namespace __rosehip
