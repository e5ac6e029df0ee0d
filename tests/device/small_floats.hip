// half, bfloat16, fp8, fp6 and fp4 give correctly rounded results on the device and the host. The reference searches a
// table of every value of the format, so it shares nothing with the headers.
#include "../cases/denormals.h"
#include "parts/expect.h"
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp4.h>
#include <hip/hip_fp6.h>
#include <hip/hip_fp8.h>
#include <random>

enum Mode { NEAREST, TOWARDS_ZERO, UPWARDS, DOWNWARDS };

struct Format {
  // The finite magnitudes in order of their bits, and then the value that would come next.
  std::vector<long double> magnitudes;
  unsigned sign;

  Format(int fraction_bits, int bias, unsigned largest, unsigned sign) : sign(sign) {
    for (unsigned bits = 0; bits <= largest + 1; bits++) {
      int exponent = bits >> fraction_bits, fraction = bits % (1 << fraction_bits);
      magnitudes.push_back(
          ldexpl(fraction + (exponent ? 1 << fraction_bits : 0), std::max(exponent, 1) - bias - fraction_bits));
    }
  }

  unsigned overflow() const { return magnitudes.size() - 1; }

  long double value(unsigned bits) const {
    unsigned magnitude = bits & (sign - 1);
    long double x = magnitude < overflow() ? magnitudes[magnitude] : magnitude == overflow() ? INFINITY : NAN;
    return bits & sign ? -x : x;
  }

  unsigned round(long double x, Mode mode = NEAREST) const {
    long double size = fabsl(x);
    unsigned below = std::upper_bound(magnitudes.begin(), magnitudes.end() - 1, size) - magnitudes.begin() - 1;
    long double down = size - magnitudes[below], up = magnitudes[below + 1] - size;
    bool away =
        mode == NEAREST ? down > up || (down == up && below & 1) : down > 0 && mode == (x < 0 ? DOWNWARDS : UPWARDS);
    return (below + (away || std::isinf(x))) | (std::signbit(x) ? sign : 0);
  }

  bool matches(unsigned bits, long double x, Mode mode = NEAREST) const {
    return x != x ? std::isnan(value(bits)) : bits == round(x, mode);
  }
};

template <class T, class Real> struct Case {
  T a, b, c;
  Real real;
  long long integer;
  T sum, difference, product, quotient, fused, larger, from_real, from_integer, directed[3], integer_directed[3];
  float widened;
  int nearest_integer;
  bool less, less_or_unordered;
};

#define DIRECTED(from, name, x) __##from##2##name##_rz(x), __##from##2##name##_ru(x), __##from##2##name##_rd(x)
#define COMPUTE(T, name)                                                                                               \
  template <class Real> __host__ __device__ void compute(Case<T, Real> &c) {                                           \
    c = {c.a,                                                                                                          \
         c.b,                                                                                                          \
         c.c,                                                                                                          \
         c.real,                                                                                                       \
         c.integer,                                                                                                    \
         c.a + c.b,                                                                                                    \
         __hsub(c.a, c.b),                                                                                             \
         c.a * c.b,                                                                                                    \
         __hdiv(c.a, c.b),                                                                                             \
         __hfma(c.a, c.b, c.c),                                                                                        \
         __hmax(c.a, c.b),                                                                                             \
         T(c.real),                                                                                                    \
         T(c.integer),                                                                                                 \
         {DIRECTED(float, name, float(c.real))},                                                                       \
         {DIRECTED(ll, name, c.integer)},                                                                              \
         float(c.a),                                                                                                   \
         __##name##2int_rn(c.a),                                                                                       \
         c.a < c.b,                                                                                                    \
         __hltu(c.a, c.b)};                                                                                            \
  }
COMPUTE(__half, half)
COMPUTE(__hip_bfloat16, bfloat16)

template <class C> __global__ void compute_all(C *cases) { compute(cases[blockIdx.x * 256 + threadIdx.x]); }

template <class T> unsigned bits_of(T x) {
  unsigned bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return bits;
}

template <class T, class Real> void verify(const Format &format, const Case<T, Real> &c) {
  long double a = format.value(bits_of(c.a)), b = format.value(bits_of(c.b)), addend = format.value(bits_of(c.c));
  auto is = [&](T got, long double want, Mode mode = NEAREST) { return format.matches(bits_of(got), want, mode); };
  WANT(is(c.sum, a + b) && is(c.difference, a - b) && is(c.product, a * b) && is(c.quotient, a / b));
  // An addend too small for a long double to hold still breaks a tie.
  long double fused = a * b + addend;
  WANT(is(c.fused,
          fused == a * b && addend != 0 && std::isfinite(fused) ? nextafterl(fused, addend * INFINITY) : fused));
  WANT(a == b || is(c.larger, fmaxl(a, b)));
  WANT(is(c.from_real, c.real) && is(c.from_integer, c.integer));
  for (Mode mode : {TOWARDS_ZERO, UPWARDS, DOWNWARDS})
    WANT(is(c.directed[mode - 1], float(c.real), mode) && is(c.integer_directed[mode - 1], c.integer, mode));
  WANT(c.widened == a || (a != a && c.widened != c.widened));
  WANT(c.nearest_integer == (a != a ? 0 : std::clamp<long double>(rintl(a), INT_MIN, INT_MAX)));
  WANT(c.less == (a < b) && c.less_or_unordered == !(a >= b));
}

// The first operand takes every value. The reals lie at, and a hair either side of, the ties between values.
template <class T, class Real> void arithmetic(const Format &format) {
  std::mt19937_64 random(1);
  std::vector<Case<T, Real>> cases(65536);
  for (unsigned i = 0; i < 65536; i++) {
    unsigned short operands[] = {(unsigned short)i, (unsigned short)(i % 2 ? random() : i + random() % 2048),
                                 (unsigned short)random()};
    std::memcpy(static_cast<void *>(&cases[i].a), operands, sizeof operands);
    unsigned below = i % format.overflow();
    double tie = (format.magnitudes[below] + format.magnitudes[below + 1]) / 2;
    cases[i].real =
        i % 64 ? tie * (1 + (int(random() % 3) - 1) * (sizeof(Real) == 8 ? 0x1p-40 : 0x1p-22)) * (i & 0x8000 ? -1 : 1)
               : format.value(i);
    cases[i].integer = (long long)random() >> random() % 64;
  }
  auto *device = on_device(cases);
  compute_all<<<256, 256>>>(device);
  // bfloat16's denormals are those of floats.
  for (const auto &c : fetch(device, cases.size())) {
    long double a = format.value(bits_of(c.a)), b = format.value(bits_of(c.b)), addend = format.value(bits_of(c.c));
    long double met[] = {a, b, addend, c.real, a + b, a - b, a * b, a / b, a * b + addend};
    if (std::none_of(std::begin(met), std::end(met), is_flushed<float>))
      verify(format, c);
  }
  for (auto &c : cases) {
    compute(c);
    verify(format, c);
  }
}

struct Fp8Case {
  float in, back;
  unsigned char saturated, unsaturated;
};

__global__ void through_fp8(Fp8Case *cases, __hip_fp8_interpretation_t format) {
  Fp8Case &c = cases[threadIdx.x];
  c.saturated = __hip_cvt_float_to_fp8(c.in, __HIP_SATFINITE, format);
  c.unsaturated = __hip_cvt_double_to_fp8(c.in, __HIP_NOSAT, format);
  c.back = __half2float(__hip_cvt_fp8_to_halfraw(c.saturated, format));
}

void fp8(__hip_fp8_interpretation_t interpretation, const Format &format) {
  bool fnuz = format.overflow() == 0x80;
  std::vector<Fp8Case> cases;
  for (unsigned bits = 0; bits < format.overflow(); bits++)
    for (float part : {0.0f, 0.499f, 0.5f, 0.501f})
      for (float sign : {1, -1})
        cases.push_back({sign * float(format.magnitudes[bits] * (1 - part) + format.magnitudes[bits + 1] * part)});
  Fp8Case *device = on_device(cases);
  through_fp8<<<1, cases.size()>>>(device, interpretation);
  for (const Fp8Case &c : fetch(device, cases.size())) {
    unsigned magnitude = format.round(std::fabs(c.in)), sign = std::signbit(c.in) && (magnitude || !fnuz) ? 0x80 : 0;
    WANT(c.unsaturated == (magnitude | sign) && c.saturated == (std::min(magnitude, format.overflow() - 1) | sign));
    WANT(c.back == format.value(c.saturated));
  }
}

// These formats have no infinity, so whatever is too large becomes the largest value.
template <class T, class Convert> void microscaled(const Format &format, Convert convert) {
  for (unsigned bits = 0; bits < format.overflow(); bits++)
    for (float part : {0.0f, 0.499f, 0.5f, 0.501f}) {
      float x = format.magnitudes[bits] * (1 - part) + format.magnitudes[bits + 1] * part;
      unsigned largest = format.overflow() - 1, nearest = std::min(format.round(x), largest);
      WANT(T(x).__x == nearest && T(-x).__x == (nearest | format.sign) && float(T(x)) == format.value(nearest));
      WANT(convert(x, hipRoundZero) == bits && convert(x, hipRoundPosInf) == std::min(bits + (part > 0), largest));
    }
}

template <class T, class Raw> __device__ bool takes_raw_values() {
  static_assert(__is_trivially_copyable(T));
  Raw raw = T(3.0f);
  volatile Raw changing = raw;
  T plain, moved;
  volatile T shared;
  plain = raw, moved = static_cast<volatile Raw &&>(changing), shared = raw, shared = Raw(plain);
  return plain == T(3.0f) && moved == plain && T(Raw(shared)) == plain;
}

__device__ __half half_total[2];
__device__ __hip_bfloat162 pair_total;

__global__ void pairs_and_classes() {
  EXPECT((takes_raw_values<__half, __half_raw>() && takes_raw_values<__hip_bfloat16, __hip_bfloat16_raw>()));
  __half2 v = __floats2half2_rn(hidden(1.5f), -2), ones = __float2half2_rn(1);
  EXPECT(__half22float2(__hfma2(v, v, ones)) == make_float2(3.25f, 5) && v + ones - ones == v && -v != v);
  EXPECT(float(v.data.x) == 1.5f && float(v.data.y) == -2);
  EXPECT(__hgt2(v, ones) == __floats2half2_rn(1, 0) && !__hbgt2(v, ones) && __hbne2(v, ones));
  EXPECT(__half2float(__clamp_01(__low2half(v))) == 1 && __half2float(__clamp_01(__high2half(v))) == 0);
  EXPECT(__hadd2_sat(v, ones) == __floats2half2_rn(1, 0) && __low2float(__lowhigh2highlow(__habs2(v))) == 2);
  EXPECT(h2exp2(v) == __floats2half2_rn(2.828125f, 0.25f) && hsqrt(v.x * v.x) == v.x && __hisnan(hlog(v.y)));
  EXPECT(amd_mixed_dot(v, v, 1, false) == 7.25f && __hisinf(HIPRT_MAX_NORMAL_FP16 * v.x));

  // The product rounds before the sum, though the two could be fused.
  __half near_one = __float2half(hidden(1 + 0x1p-10f));
  EXPECT(float(near_one * near_one - __half(1 + 0x1p-9f)) == 0);
  EXPECT(float(__hadd(__hmul(near_one, near_one), __half(-1 - 0x1p-9f))) == 0);

  __half big = hidden(2048.0f);
  big += 1, big++;
  EXPECT(int(big) == 2048);
  hip_bfloat16 old(hidden(1.01171875f));
  EXPECT(old == hip_bfloat16(1.015625f) && float(hip_bfloat16(hidden(1.015f), hip_bfloat16::truncate)) == 1.0078125f);

  __hip_fp8x4_e4m3 four = hidden(make_float4(1.0625f, -1000, 0x1p-9f, 19));
  EXPECT(four.__x == 0x5a01fe38 && four.operator float4() == make_float4(1, -448, 0x1p-9f, 20));
  EXPECT(int(__hip_fp8_e5m2_fnuz(hidden(-100))) == -96 && __hip_fp8x2_e5m2(v).__x == 0xc03e);
  EXPECT(__hip_fp8_e5m2(hidden(1e30f)).__x == 0x7b && __hip_fp8_e5m2(hidden(INFINITY)).__x == 0x7c);
  EXPECT(__hip_fp8_e5m2_fnuz(hidden(-INFINITY)).__x == 0x80 && isnan(float(__hip_fp8_e4m3_fnuz(hidden(NAN)))));
  __hip_fp4x4_e2m1 nibbles(hidden(make_float4(.75f, -100, 2.5f, 0.2f)));
  EXPECT(nibbles.__x == 0x04f2 && nibbles.operator float4() == make_float4(1, -6, 2, 0));
  EXPECT(__hip_fp6x2_e3m2(hidden(make_float2(26, -.0625f))).__x == 0x211e);

  EXPECT(__shfl_xor(__half2(__int2half_rn(threadIdx.x), v.y), 1) == __floats2half2_rn(threadIdx.x ^ 1, -2));
  EXPECT(float(__shfl_xor(__int2bfloat16_rn(threadIdx.x), 1)) == (threadIdx.x ^ 1));
  atomicAdd(&half_total[threadIdx.x % 2], v.x);
  unsafeAtomicAdd(&pair_total, __floats2bfloat162_rn(1, -2));
  __syncthreads();
  EXPECT(float(half_total[1]) == 48 && __bfloat1622float2(pair_total) == make_float2(64, -128));
}

int main() {
  arithmetic<__half, double>(Format(10, 15, 0x7bff, 0x8000));
  arithmetic<__hip_bfloat16, double>(Format(7, 127, 0x7f7f, 0x8000));
  fp8(__HIP_E4M3, Format(3, 7, 0x7e, 0x80));
  fp8(__HIP_E5M2, Format(2, 15, 0x7b, 0x80));
  fp8(__HIP_E4M3_FNUZ, Format(3, 8, 0x7f, 0x80));
  fp8(__HIP_E5M2_FNUZ, Format(2, 16, 0x7f, 0x80));
  microscaled<__hip_fp4_e2m1>(Format(1, 1, 7, 8),
                              [](float x, auto mode) { return __hip_cvt_float_to_fp4(x, __HIP_E2M1, mode); });
  microscaled<__hip_fp6_e2m3>(Format(3, 1, 31, 32),
                              [](float x, auto mode) { return __hip_cvt_float_to_fp6(x, __HIP_E2M3, mode); });
  microscaled<__hip_fp6_e3m2>(Format(2, 3, 31, 32),
                              [](float x, auto mode) { return __hip_cvt_float_to_fp6(x, __HIP_E3M2, mode); });
  pairs_and_classes<<<1, 64>>>();
  want_expectations_met();
}
