// Measures device functions of up to four real arguments against references in long double.
#pragma once
#include "../../cases/denormals.h"
#include "../../cases/check.h"
#include <cmath>
#include <limits>
#include <random>
#include <string_view>

template <class T> struct Arguments {
  T x, y, z, w;
  int n;
};

template <class T> struct Function {
  const char *name;
  // The most representable numbers that may lie between a result and the correctly rounded one.
  int bound;
  // The range that is sampled most densely.
  double low, high;
  long double (*reference)(T x, T y, T z, T w, int n);
};

// A reference sets this when errors are to be measured beside something larger than the value, such as an envelope.
inline long double error_scale;
inline int samples = 6000;
inline int failures;

// All triples of a few special values, all pairs of many, the range, the range scaled down, and arbitrary bits.
template <class T> std::vector<Arguments<T>> arguments_for(const Function<T> &function) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special;
  for (T x : {T(0),
              T(1),
              Limits::infinity(),
              Limits::denorm_min(),
              Limits::max(),
              Limits::quiet_NaN(),
              Limits::min(),
              T(0.5),
              T(2),
              T(3),
              T(2.5),
              T(27),
              T(1000),
              1 + Limits::epsilon(),
              1 - Limits::epsilon() / 2,
              Limits::epsilon(),
              T(M_PI),
              T(M_PI_2),
              1 / Limits::epsilon(),
              std::log(Limits::max())})
    special.insert(special.end(), {x, -x});

  std::vector<Arguments<T>> all;
  for (size_t i = 0; i < special.size(); i++)
    for (size_t j = 0; j < special.size(); j++)
      for (size_t k = 0; k < (i < 12 && j < 12 ? 12 : 1); k++)
        all.push_back({special[i], special[j], special[k], special[(i + j) % 4], int(j) - 20});

  std::mt19937_64 random(1);
  auto draw = [&](int kind) {
    T x = std::uniform_real_distribution<double>(function.low, function.high)(random);
    uint64_t bits = random();
    if (kind == 3)
      std::memcpy(&x, &bits, sizeof x);
    return kind == 2 ? std::ldexp(x, int(bits % 64) - 44) : x;
  };
  for (int i = 0; i < samples; i++)
    all.push_back({draw(i % 4), draw(i % 4), draw(i % 4), draw(i % 4), int(random() % 41) - 20});
  return all;
}

// How far `got` is from `exact`, in units in the last place. The sign of a zero, infinities and NaN must match.
template <class T> double error_in_ulp(T got, long double exact) {
  using Limits = std::numeric_limits<T>;
  T nearest = T(exact);
  if (std::isnan(got) || std::isnan(nearest) || std::isinf(got) || std::isinf(nearest))
    return got == nearest || (std::isnan(got) && std::isnan(nearest)) ? 0 : INFINITY;
  if (got == 0 && exact == 0)
    return std::signbit(got) == std::signbit(exact) ? 0 : INFINITY;
  long double scale = std::max({std::fabs(exact), error_scale, (long double)Limits::min()});
  return std::fabs(got - exact) / std::ldexp((long double)Limits::epsilon(), std::ilogb(scale));
}

template <class T>
void measure(void (*kernel)(int, const Arguments<T> *, T *, int), const std::vector<Function<T>> &functions) {
  for (size_t index = 0; index < functions.size(); index++) {
    const Function<T> &function = functions[index];
    std::vector<Arguments<T>> arguments = arguments_for(function);
    int count = arguments.size();
    Arguments<T> *in = poisoned<Arguments<T>>(count);
    T *out = poisoned<T>(count);
    HIP(hipMemcpy(in, arguments.data(), count * sizeof *in, hipMemcpyHostToDevice));
    hipLaunchKernelGGL(kernel, (count + 127) / 128, 128, 0, 0, int(index), in, out, count);
    std::vector<T> got = fetch(out, count);
    HIP(hipFree(in));
    HIP(hipFree(out));

    double worst = 0;
    int at = 0;
    auto exact = [&](int i) {
      error_scale = 0;
      return function.reference(arguments[i].x, arguments[i].y, arguments[i].z, arguments[i].w, arguments[i].n);
    };
    constexpr long double epsilon = std::numeric_limits<T>::epsilon();
    auto has_denormal = [&](int i) {
      const Arguments<T> &a = arguments[i];
      // A directed rounding goes by a residue, which is that much smaller than the result.
      std::string_view name = function.name, end = name.substr(std::max<size_t>(name.size(), 3) - 3);
      long double residue = end == "_rz" || end == "_ru" || end == "_rd" ? std::pow(epsilon, 2) / 4 : 1 - epsilon;
      return is_flushed<T>(a.x * residue) || is_flushed<T>(a.y * residue) || is_flushed<T>(a.z * residue) ||
             is_flushed<T>(a.w) || is_flushed<T>(exact(i) * residue);
    };
    for (int i = 0; i < count; i++)
      if (double error = error_in_ulp(got[i], exact(i)); error > worst && !has_denormal(i))
        worst = error, at = i;
    std::printf("%-16s %-6s %5.2f\n", function.name, sizeof(T) == 4 ? "float" : "double", worst);
    if (worst > function.bound + 0.5) {
      const Arguments<T> &a = arguments[at];
      std::printf("FAIL at x=%a y=%a z=%a w=%a n=%d: got %.17g, want %.17Lg\n", a.x, a.y, a.z, a.w, a.n, got[at],
                  exact(at));
      failures++;
    }
  }
}

// A group is a macro that lists ROW(name, float bound, double bound, low, high, device expression, reference). It gives
// one kernel for each type. In the device expression, CALL(sin, x) is sinf(x) or sin(x).
#define CALL(name, ...) EITHER(name##f(__VA_ARGS__), name(__VA_ARGS__))
#define EITHER(in_float, in_double)                                                                                    \
  [&] {                                                                                                                \
    if constexpr (sizeof(T) == 4)                                                                                      \
      return in_float;                                                                                                 \
    else                                                                                                               \
      return in_double;                                                                                                \
  }()

#define DEVICE_ROW(name, float_bound, double_bound, low, high, device, reference)                                      \
  if (index-- == 0)                                                                                                    \
    out[i] = device;
#define HOST_ROW(name, float_bound, double_bound, low, high, device, reference)                                        \
  {#name, sizeof(T) == 4 ? float_bound : double_bound, low, high,                                                      \
   [](T x, T y, T z, T w, int n) -> long double { return reference; }},

#define DEFINE_GROUP(name, ROWS)                                                                                       \
  template <class T> __global__ void name##_kernel(int index, const Arguments<T> *in, T *out, int count) {             \
    int i = blockIdx.x * blockDim.x + threadIdx.x;                                                                     \
    if (i >= count)                                                                                                    \
      return;                                                                                                          \
    [[maybe_unused]] T x = in[i].x, y = in[i].y, z = in[i].z, w = in[i].w;                                             \
    [[maybe_unused]] int n = in[i].n;                                                                                  \
    ROWS(DEVICE_ROW)                                                                                                   \
  }                                                                                                                    \
  template <class T> void name() { measure<T>(name##_kernel<T>, {ROWS(HOST_ROW)}); }
