// Integer intrinsics, conversions with rounding modes, vector types, complex numbers and the clock.
// BEFORE: gcc -std=c11 -Wall -Wextra -Werror -I{prefix}/include -fsyntax-only {dir}/parts/host_only.c
// BEFORE: g++ -std=c++14 -Wall -Wextra -Werror -I{prefix}/include -fsyntax-only -x c++ {dir}/parts/host_only.c
#include "parts/expect.h"
#include <cfenv>
#include <complex>
#include <hip/hip_complex.h>
#include <hip/hip_math_constants.h>
#include <random>
#include <unistd.h>

__global__ void integers() {
  unsigned zero = hidden(0u), x = hidden(0x12345678u), y = hidden(0x9abcdef0u);
  unsigned long long wide = hidden(0x0123456789abcde0ull);
  EXPECT(__popc(x) == 13 && __popcll(wide) == 28);
  EXPECT(__clz(x) == 3 && __clz(zero) == 32 && __clzll(wide) == 7 && __clzll(zero) == 64);
  EXPECT(__ffs(x) == 4 && __ffs(int(zero)) == 0 && __ffsll(wide) == 6 && __ffsll(long(wide << 40)) == 46);
  EXPECT(__lastbit_u32_u64(wide) == 5 && __lastbit_u32_u64(zero) == ~0u);
  EXPECT(__brev(x) == 0x1e6a2c48 && __brevll(wide) == 0x07b3d591e6a2c480);
  EXPECT(__fns(x, 0, 1) == 3 && __fns(x, 5, 3) == 9 && __fns(x, 8, -2) == 5 && __fns(x, 29, 1) == -1);
  EXPECT(__fns(x, 3, 0) == 3 && __fns(x, 2, 0) == -1 && __fns64(wide, 63, -1) == 56);
  EXPECT(__bitextract_u32(x, 4, 12) == 0x567 && __bitextract_u32(x, 4, 0) == 0);
  EXPECT(__bitextract_u64(wide, 28, 16) == 0x5678 && __bitinsert_u32(x, y, 8, 8) == 0x1234f078);
  EXPECT(__funnelshift_l(x, y, 40) == 0xbcdef012 && __funnelshift_r(x, y, 8) == 0xf0123456);
  EXPECT(__funnelshift_lc(x, y, 40) == x && __funnelshift_rc(x, y, 40) == y && __funnelshift_l(x, y, zero) == y);
  EXPECT(__byte_perm(x, y, hidden(0x7240)) == 0x9a34f078);
  EXPECT(__hadd(hidden(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && __rhadd(hidden(INT_MAX), INT_MAX - 1) == INT_MAX);
  EXPECT(__hadd(hidden(-3), 0) == -2 && __uhadd(~zero, 2) == 0x80000000 && __urhadd(~zero, 2) == 0x80000001);
  EXPECT(__mul24(hidden(0x7fffffff), 5) == -5 && __umul24(hidden(0xff000003), 0xffffff) == 0x2fffffd);
  EXPECT(__mulhi(y, 16) == -7 && __umulhi(y, 16) == 9);
  EXPECT(__umul64hi(~wide, ~0ull) == ~wide - 1 && __mul64hi(-wide, 4096) == -0x13);
  EXPECT(__sad(hidden(-5), 7, 1) == 13 && __usad(x, y, 1) == y - x + 1);
  EXPECT(amd_mixed_dot(hidden(make_char4(1, -2, 3, 4)), make_char4(5, 6, 7, -8), 100, false) == 82);
  EXPECT(amd_mixed_dot(hidden(make_short2(30000, 30000)), make_short2(30000, 30000), INT_MAX - 9, true) == INT_MAX);
  EXPECT(amd_mixed_dot(hidden(0xf2), 0x34, 0, false) == 5 && amd_mixed_dot(hidden(0xf2u), 0x34u, 0u, false) == 53);
  char4 bytes = hidden(make_char4(1, -1, 127, 16));
  EXPECT(__hip_hc_add8pk(bytes, bytes) == make_char4(2, -2, -2, 32) && __hip_hc_sub8pk(bytes, bytes) == 0);
  EXPECT(__hip_hc_mul8pk(bytes, bytes) == make_char4(1, 1, 1, 0));
  // Out of range, a float gives what it does on AMD's GPUs.
  EXPECT(int(hidden(1e10f)) == INT_MAX && unsigned(hidden(-1.0f)) == 0 && short(hidden(65537.0f)) == 1);
  EXPECT(uchar(hidden(300.0f)) == 44 && uchar(hidden(-1.0f)) == 255 && ushort(hidden(-1.0f)) == 0);
  EXPECT(min(x, y) == x && max(int(x), int(y)) == int(x) && llabs(hidden(-7ll)) == 7);
  EXPECT(__float_as_uint(hidden(HIP_NAN_F)) == 0x7fffffff && __saturatef(hidden(1.5f)) == 1);

  EXPECT(__builtin_amdgcn_workitem_id_x() == threadIdx.x && __builtin_amdgcn_fmed3f(hidden(5.0f), 1, 3) == 3);
  EXPECT(__builtin_amdgcn_sinf(hidden(0.25f)) == 1 && __builtin_amdgcn_cosf(hidden(1.5f)) == -1);
  EXPECT(__builtin_amdgcn_ubfe(y, 12, 8) == 0xcd && int(__builtin_amdgcn_sbfe(y, 12, 8)) == -0x33);
  EXPECT(__builtin_amdgcn_alignbyte(y, x, 5) == 0xf0123456 && __builtin_amdgcn_perm(y, x, 0x0c0b0501) == 0x00ffde56);
  EXPECT(__builtin_amdgcn_sdot4(y, 0x02000001, 1, false) == -219 && __builtin_amdgcn_udot4(y, y, ~9u, true) == ~0u);
}

// A program's own operator is chosen over the library's.
__device__ double2 operator*(double2 a, double2 b) { return hipCmul(a, b); }

static_assert(sizeof(float3) == 12 && alignof(float3) == 4 && alignof(float4) == 16 && alignof(uchar2) == 2, "");
static_assert(std::is_trivial<double4>::value && (make_int2(1, 2) * 3 + 1).y == 7, "");

__global__ void vectors_and_complex_numbers() {
  float3 v = hidden(make_float3(1, 2, 3));
  EXPECT(v + v * 2 == make_float3(3, 6, 9) && 6 / v == float3(6, 3, 2) && -v != v && float3(7) == 7);
  v -= 1, v *= v, ++v;
  EXPECT(v-- == make_float3(1, 2, 5) && v.data[2] == 4 && v[1] == 1 && int3(v) == make_int3(0, 1, 4));
  uchar4 bytes = hidden(make_uchar4(1, 2, 200, 255));
  EXPECT(bytes + bytes == make_uchar4(2, 4, 144, 254) && (~bytes & 3) == make_uchar4(2, 1, 3, 0));
  EXPECT((bytes % 7 << 1) == make_uchar4(2, 4, 8, 6) && (bytes ^ bytes) == 0 && bytes.data[hidden(2)] == 200);
  uint3 index = threadIdx;
  EXPECT(index.x == hipThreadIdx_x && dim3(blockDim).x == 40 && __ldg(&v.z) == 4);

  float2 huge = hidden(make_hipFloatComplex(3, 4)) * 0x1p100f;
  EXPECT(hipCabsf(huge) == 0x5p100f && hipCdivf(huge, huge) == make_hipComplex(1, 0));
  EXPECT(hipCdivf(hidden(make_hipComplex(1, 2)), make_hipComplex(3, 7)) == make_hipComplex(17 / 58.0f, -1 / 58.0f));
  std::complex<float> c(hidden(3.0f), 4);
  EXPECT(std::abs(c) == 5 && c * c / c == c && std::abs(std::sqrt(c) - std::complex<float>(2, 1)) < 1e-6f);
  EXPECT(std::abs(std::exp(std::log(c)) - c) < 1e-5f);
  EXPECT(pow(hidden(10.0f), 2.0f) == 100 && log10f(hidden(1000.0f)) == 3 && normf(3, &v.x) == sqrtf(17));
}

__global__ void doubles() {
  EXPECT(__double2hiint(hidden(-1.5)) == int(0xbff80000) && __hiloint2double(0x3ff00000, hidden(1)) == 1 + 0x1p-52);
  double2 z = hidden(make_hipDoubleComplex(3, 4));
  EXPECT(z * z == make_double2(-7, 24) && hipCabs(z) == 5 && hipCfma(z, hipConj(z), z) == make_double2(28, 4));
  EXPECT(hipComplexDoubleToFloat(z) == make_float2(3, 4));
  EXPECT(std::pow(hidden(3), 5) == 243 && cbrt(hidden(-27.0)) == -3 && tgamma(hidden(6.0)) == 120);
}

__global__ void wait_on_the_clock() {
  long long start = clock64(), before = start;
  for (long long now; (now = clock64()) < start + 100000; before = now)
    EXPECT(now > before);
  EXPECT(wall_clock64() > 0 && __builtin_amdgcn_s_memtime() > before && __builtin_amdgcn_s_memrealtime() > 0);
}

__global__ void read_the_clock(long long *now) { *now = clock64(); }

// Readings alone would add 16 each.
void the_clock_runs_unread() {
  long long *now = poisoned<long long>(1), first = 0;
  for (int reading = 0; reading < 5000; reading++) {
    read_the_clock<<<1, 1>>>(now);
    first = reading ? first : fetch(now, 1)[0];
    if (fetch(now, 1)[0] > first + 1'000'000)
      return;
    usleep(1000);
  }
  WANT(!"the clock stands still");
}

struct Conversions {
  int from_float, from_double;
  unsigned long long wide_from_float;
  long long wide_from_double;
  float narrowed, from_int, from_uint, from_ll, from_ull;
  double wide_from_ll, wide_from_ull;
};

#define CONVERT(mode)                                                                                                  \
  {__float2int_##mode(float(x)), __double2int_##mode(x), __float2ull_##mode(float(x)), __double2ll_##mode(x),          \
   __double2float_##mode(x),     __int2float_##mode(n),  __uint2float_##mode(n),       __ll2float_##mode(n),           \
   __ull2float_##mode(n),        __ll2double_##mode(n),  __ull2double_##mode(n)}

__global__ void convert(const double *reals, const long long *integers, Conversions *out) {
  double x = reals[threadIdx.x];
  long long n = integers[threadIdx.x];
  out += 4 * threadIdx.x;
  out[0] = CONVERT(rn);
  out[1] = CONVERT(rz);
  out[2] = CONVERT(ru);
  out[3] = CONVERT(rd);
}

template <class Integer> Integer saturated(long double x) {
  using Limits = std::numeric_limits<Integer>;
  return x != x ? 0 : x >= ldexpl(1, Limits::digits) ? Limits::max() : Integer(fmaxl(x, Limits::min()));
}

void conversions() {
  std::vector<double> reals = {0,         0.5,   -0.5,   1.5,    2.5,     NAN,   INFINITY,
                               -INFINITY, 1e300, -1e300, 1e-300, -1e-300, 0x1p31};
  std::vector<long long> integers = {0, -1, INT_MAX, INT_MIN, LLONG_MAX, LLONG_MIN, (1 << 24) + 1, (1ll << 53) + 1};
  std::mt19937_64 random(1);
  while (reals.size() < 512)
    reals.push_back(std::ldexp(double((long long)random()), int(random() % 72) - 68));
  while (integers.size() < 512)
    integers.push_back((long long)random() >> random() % 48);
  Conversions *out = poisoned<Conversions>(2048);
  convert<<<1, 512>>>(on_device(reals), on_device(integers), out);
  std::vector<Conversions> results = fetch(out, 2048);

  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  for (int i = 0; i < 2048; i++) {
    volatile double x = reals[i / 4];
    volatile float single = x;
    volatile long long n = integers[i / 4];
    // A long double holds every integer exactly, so each conversion from it rounds once.
    volatile long double as_int = int(n), as_uint = unsigned(n), as_ll = n, as_ull = (unsigned long long)n;
    const Conversions &got = results[i];
    std::fesetround(modes[i % 4]);
    WANT(got.from_float == saturated<int>(rintl(single)) && got.from_double == saturated<int>(rintl(x)));
    WANT(got.wide_from_float == saturated<unsigned long long>(rintl(single)));
    WANT(got.wide_from_double == saturated<long long>(rintl(x)));
    WANT(got.narrowed == float(x) || (x != x && got.narrowed != got.narrowed));
    WANT(got.from_int == float(as_int) && got.from_uint == float(as_uint));
    WANT(got.from_ll == float(as_ll) && got.from_ull == float(as_ull));
    WANT(got.wide_from_ll == double(as_ll) && got.wide_from_ull == double(as_ull));
    std::fesetround(FE_TONEAREST);
  }
}

int main() {
  integers<<<1, 40>>>();
  want_expectations_met();
  vectors_and_complex_numbers<<<1, 40>>>();
  want_expectations_met();
  wait_on_the_clock<<<2, 3>>>();
  want_expectations_met();
  int in_process;
  HIP(hipDeviceGetAttribute(&in_process, hipDeviceAttributeCanUseHostPointerForRegisteredMem, 0));
  if (in_process)
    the_clock_runs_unread();
  doubles<<<1, 40>>>();
  want_expectations_met();
  conversions();
}
