// The class template behind float4 and the other vector types. Its operators work on each element. They are all free
// templates, so a program's own operator for one vector type is chosen over them instead of clashing with them.
#pragma once

#include <hip/rosehip/traits.h>

template <class T, unsigned _Rank> struct HIP_vector_base;

#ifdef __clang__
#define __ROSEHIP_NATIVE_VECTOR(rank) T __attribute__((ext_vector_type(rank)))
#else
#define __ROSEHIP_NATIVE_VECTOR(rank) T[rank]
#endif

// `data` is another view of the elements, which rocRAND indexes. Every constructor takes four elements and drops the
// spare ones, so that the operators need only one form.
#define __ROSEHIP_VECTOR_BASE(rank, alignment, native, members, second, third, fourth, ...)                            \
  template <class T> struct alignas(alignment * sizeof(T)) HIP_vector_base<T, rank> {                                  \
    using value_type = T;                                                                                              \
    using Native_vec_ = native;                                                                                        \
    __extension__ union {                                                                                              \
      __extension__ struct {                                                                                           \
        members;                                                                                                       \
      };                                                                                                               \
      Native_vec_ data;                                                                                                \
    };                                                                                                                 \
    HIP_vector_base() = default;                                                                                       \
    __ROSEHIP_HOST_DEVICE__ constexpr HIP_vector_base(T a, T b __attribute__((unused)), T c __attribute__((unused)),   \
                                                      T d __attribute__((unused))) noexcept                            \
        : __VA_ARGS__ {}                                                                                               \
    __ROSEHIP_HOST_DEVICE__ constexpr T __at(unsigned i) const noexcept {                                              \
      return i == 0 ? x : i == 1 ? second : i == 2 ? third : fourth;                                                   \
    }                                                                                                                  \
  };

__ROSEHIP_VECTOR_BASE(1, 1, __ROSEHIP_NATIVE_VECTOR(1), T x, x, x, x, x(a))
__ROSEHIP_VECTOR_BASE(2, 2, __ROSEHIP_NATIVE_VECTOR(2), T x; T y, y, x, x, x(a), y(b))
__ROSEHIP_VECTOR_BASE(3, 1, T[3], T x; T y; T z, y, z, x, x(a), y(b), z(c))
__ROSEHIP_VECTOR_BASE(4, 4, __ROSEHIP_NATIVE_VECTOR(4), T x; T y; T z; T w, y, z, w, x(a), y(b), z(c), w(d))

#undef __ROSEHIP_VECTOR_BASE
#undef __ROSEHIP_NATIVE_VECTOR

namespace __rosehip {
struct four_elements {};
} // namespace __rosehip

template <class T, unsigned _Rank> struct HIP_vector_type : HIP_vector_base<T, _Rank> {
  HIP_vector_type() = default;

  template <class _First, class _Second = T, class _Third = T, class _Fourth = T>
  __ROSEHIP_HOST_DEVICE__ constexpr HIP_vector_type(__rosehip::four_elements, _First a, _Second b = _Second(),
                                                    _Third c = _Third(), _Fourth d = _Fourth()) noexcept
      : HIP_vector_base<T, _Rank>(static_cast<T>(a), static_cast<T>(b), static_cast<T>(c), static_cast<T>(d)) {}

  // Every element gets the same value.
  template <class U, __rosehip::when_converts<U, T> = 0>
  __ROSEHIP_HOST_DEVICE__ constexpr explicit HIP_vector_type(U all) noexcept
      : HIP_vector_type(__rosehip::four_elements(), all, all, all, all) {}

  template <class U, class... _Rest, __rosehip::when<(_Rank > 1 && sizeof...(_Rest) + 1 == _Rank)> = 0,
            class = decltype(static_cast<T>(__rosehip::value_of<U>()))>
  __ROSEHIP_HOST_DEVICE__ constexpr HIP_vector_type(U first, _Rest... rest) noexcept
      : HIP_vector_type(__rosehip::four_elements(), first, rest...) {}

  template <class U>
  __ROSEHIP_HOST_DEVICE__ constexpr explicit HIP_vector_type(const HIP_vector_type<U, _Rank> &v) noexcept
      : HIP_vector_type(__rosehip::four_elements(), v.__at(0), v.__at(1), v.__at(2), v.__at(3)) {}

  __ROSEHIP_HOST_DEVICE__ T &operator[](__SIZE_TYPE__ i) noexcept { return reinterpret_cast<T *>(this)[i]; }
  __ROSEHIP_HOST_DEVICE__ const T &operator[](__SIZE_TYPE__ i) const noexcept {
    return reinterpret_cast<const T *>(this)[i];
  }
};

#define __ROSEHIP_VECTOR HIP_vector_type<T, _Rank>
// Preprocessed text must not join `operator<<` and `<` into the start of a launch.
// clang-format off
#define __ROSEHIP_CALL(op) operator op <T, _Rank>
// clang-format on
#define __ROSEHIP_FOR_SCALAR                                                                                           \
  template <class T, unsigned _Rank, class U, __rosehip::when_converts<U, T> = 0> __ROSEHIP_HOST_DEVICE__

// A scalar operand is first converted to the element type.
#define __ROSEHIP_WITH_SCALARS(Result, op)                                                                             \
  __ROSEHIP_FOR_SCALAR constexpr Result operator op(const __ROSEHIP_VECTOR &a, U b) noexcept {                         \
    return __ROSEHIP_CALL(op)(a, __ROSEHIP_VECTOR(b));                                                                 \
  }                                                                                                                    \
  __ROSEHIP_FOR_SCALAR constexpr Result operator op(U a, const __ROSEHIP_VECTOR &b) noexcept {                         \
    return __ROSEHIP_CALL(op)(__ROSEHIP_VECTOR(a), b);                                                                 \
  }

#define __ROSEHIP_BINARY(op, assign)                                                                                   \
  template <class T, unsigned _Rank, class = decltype(T() op T())>                                                     \
  __ROSEHIP_HOST_DEVICE__ constexpr __ROSEHIP_VECTOR operator op(const __ROSEHIP_VECTOR &a,                            \
                                                                 const __ROSEHIP_VECTOR &b) noexcept {                 \
    return __ROSEHIP_VECTOR(__rosehip::four_elements(), a.__at(0) op b.__at(0), a.__at(1) op b.__at(1),                \
                            a.__at(2) op b.__at(2), a.__at(3) op b.__at(3));                                           \
  }                                                                                                                    \
  __ROSEHIP_WITH_SCALARS(__ROSEHIP_VECTOR, op)                                                                         \
  template <class T, unsigned _Rank>                                                                                   \
  __ROSEHIP_HOST_DEVICE__ __ROSEHIP_VECTOR &operator assign(__ROSEHIP_VECTOR &a,                                       \
                                                            const __rosehip::exactly<__ROSEHIP_VECTOR> &b) noexcept {  \
    return a = __ROSEHIP_CALL(op)(a, b);                                                                               \
  }                                                                                                                    \
  __ROSEHIP_FOR_SCALAR __ROSEHIP_VECTOR &operator assign(__ROSEHIP_VECTOR &a, U b) noexcept {                          \
    return a = __ROSEHIP_CALL(op)(a, __ROSEHIP_VECTOR(b));                                                             \
  }

__ROSEHIP_BINARY(+, +=)
__ROSEHIP_BINARY(-, -=)
__ROSEHIP_BINARY(*, *=)
__ROSEHIP_BINARY(/, /=)
__ROSEHIP_BINARY(%, %=)
__ROSEHIP_BINARY(&, &=)
__ROSEHIP_BINARY(|, |=)
__ROSEHIP_BINARY(^, ^=)
__ROSEHIP_BINARY(<<, <<=)
__ROSEHIP_BINARY(>>, >>=)

template <class T, unsigned _Rank>
__ROSEHIP_HOST_DEVICE__ constexpr bool operator==(const __ROSEHIP_VECTOR &a, const __ROSEHIP_VECTOR &b) noexcept {
  return a.__at(0) == b.__at(0) && a.__at(1) == b.__at(1) && a.__at(2) == b.__at(2) && a.__at(3) == b.__at(3);
}
template <class T, unsigned _Rank>
__ROSEHIP_HOST_DEVICE__ constexpr bool operator!=(const __ROSEHIP_VECTOR &a, const __ROSEHIP_VECTOR &b) noexcept {
  return !operator== <T, _Rank>(a, b);
}
__ROSEHIP_WITH_SCALARS(bool, ==)
__ROSEHIP_WITH_SCALARS(bool, !=)

#define __ROSEHIP_UNARY(op)                                                                                            \
  template <class T, unsigned _Rank, class = decltype(op T())>                                                         \
  __ROSEHIP_HOST_DEVICE__ constexpr __ROSEHIP_VECTOR operator op(const __ROSEHIP_VECTOR &v) noexcept {                 \
    return __ROSEHIP_VECTOR(__rosehip::four_elements(), op v.__at(0), op v.__at(1), op v.__at(2), op v.__at(3));       \
  }
__ROSEHIP_UNARY(-)
__ROSEHIP_UNARY(~)

#define __ROSEHIP_STEP(step, op)                                                                                       \
  template <class T, unsigned _Rank> __ROSEHIP_HOST_DEVICE__ __ROSEHIP_VECTOR &operator step(__ROSEHIP_VECTOR &v) {    \
    return v = __ROSEHIP_CALL(op)(v, __ROSEHIP_VECTOR(1));                                                             \
  }                                                                                                                    \
  template <class T, unsigned _Rank>                                                                                   \
  __ROSEHIP_HOST_DEVICE__ __ROSEHIP_VECTOR operator step(__ROSEHIP_VECTOR &v, int) {                                   \
    __ROSEHIP_VECTOR before = v;                                                                                       \
    step v;                                                                                                            \
    return before;                                                                                                     \
  }
__ROSEHIP_STEP(++, +)
__ROSEHIP_STEP(--, -)

#undef __ROSEHIP_STEP
#undef __ROSEHIP_UNARY
#undef __ROSEHIP_BINARY
#undef __ROSEHIP_WITH_SCALARS
#undef __ROSEHIP_FOR_SCALAR
#undef __ROSEHIP_CALL
#undef __ROSEHIP_VECTOR
