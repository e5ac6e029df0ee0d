// The constants of the math library in float.
//
// A list of terms is a polynomial, lowest power first: the Chebyshev series of the function named, taken at 60 digits
// and cut where the rest is too small to affect a result.
#pragma once

#define LN_2 pair(0x1.62e43p-1f, -0x1.05c61p-29f)
#define LN_10 pair(0x1.26bb1cp+1f, -0x1.12aabap-25f)
#define LOG2_E pair(0x1.715476p+0f, 0x1.4ae0cp-26f)
#define LOG10_E pair(0x1.bcb7b2p-2f, -0x1.5b235ep-27f)
#define THIRD pair(0x1.555556p-2f, -0x1.555556p-27f)
#define PI pair(0x1.921fb6p+1f, -0x1.777a5cp-24f)
#define LN_PI pair(0x1.250d04p+0f, 0x1.1cf438p-25f)
#define LN_SQRT_2PI pair(0x1.d67f1cp-1f, 0x1.0c97d6p-26f)
#define SQRT_HALF pair(0x1.6a09e6p-1f, 0x1.9fcef4p-27f)
#define LGAMMA_LINEAR pair(0x1.b0ee6p-2f, 0x1.c824f4p-28f)
#define LGAMMA_QUADRATIC pair(0x1.4a34ccp-2f, 0x1.2983eap-28f)
// What the two parts of PI leave out.
#define PI_REST -0x1.ee59dap-49f

// (exp(r) - 1 - r) / r^2 for |r| <= 0.35.
#define EXP_TERMS 0x1p-1f, 0x1.5554d8p-3f, 0x1.5554e4p-5f, 0x1.121062p-7f, 0x1.6d4914p-10f

// (exp(r) - 1 - r - r^2/2) / r^3 for |r| <= 0.35.
#define EXPM1_TERMS 0x1.555556p-3f, 0x1.555516p-5f, 0x1.1110ep-7f, 0x1.6d15fcp-10f, 0x1.a12a36p-13f

// (2 atanh(s) - 2s) / s^3 in s^2, for |s| <= 0.172.
#define LOG_TERMS 0x1.55555cp-1f, 0x1.997bc6p-2f, 0x1.2ef7dep-2f

// (2 atanh(s) - 2s - 2s^3/3) / s^5 in s^2, for |s| <= 0.172.
#define PAIR_LOG_TERMS 0x1.99999ap-2f, 0x1.24929p-2f, 0x1.c6bfb2p-3f, 0x1.87b612p-3f

// (sin(r) - r) / r^3 in r^2, for |r| <= 0.8.
#define SIN_TERMS -0x1.555556p-3f, 0x1.11110ep-7f, -0x1.a0132cp-13f, 0x1.6d96c2p-19f

// (cos(r) - 1 + r^2/2) / r^4 in r^2, for |r| <= 0.8.
#define COS_TERMS 0x1.555554p-5f, -0x1.6c1286p-10f, 0x1.9bb02cp-16f

// (atan(t) - t) / t^3 in t^2, for |t| <= 0.415.
#define ATAN_TERMS -0x1.555554p-2f, 0x1.999734p-3f, -0x1.24206p-3f, 0x1.b80f4ap-4f, -0x1.083708p-4f

// erf(x) / x - 1 in x^2, for |x| <= 1.
#define ERF_TERMS                                                                                                      \
  0x1.06eba8p-3f, -0x1.81273ep-2f, 0x1.ce2d18p-4f, -0x1.b7fb38p-6f, 0x1.541636p-8f, -0x1.a46b4p-11f, 0x1.4a9dacp-14f

// log(erfcx(x)) in x - 2.5, for 1 <= x <= 4.
#define ERF_TAIL_TERMS                                                                                                 \
  -0x1.8e8b72p+0f, -0x1.69252p-2f, 0x1.cb9f9p-5f, -0x1.63cfd8p-7f, 0x1.1bcabap-9f, -0x1.b88db2p-12f, 0x1.449da2p-14f,  \
      -0x1.be96cap-17f, 0x1.b14578p-20f

// (1 + 2x) erfcx(x) - 5/4 in (x - 3) / (x + 3), for x >= 0.
#define ERFCX_TERMS                                                                                                    \
  0x1.8a45ap-9f, -0x1.15c08p-3f, -0x1.85a112p-5f, 0x1.0982dap-3f, -0x1.e88d3p-4f, 0x1.17d31ep-4f, -0x1.8557aap-6f,     \
      0x1.479072p-9f, 0x1.eb8a6ep-10f, -0x1.7cdef6p-11f, -0x1.84299ep-14f, 0x1.44433ep-14f

// erfinv(y) / y - 1 in y^2, for |y| <= 0.5.
#define ERFINV_TERMS                                                                                                   \
  -0x1.d203b6p-4f, 0x1.db29d8p-3f, 0x1.0544a2p-3f, 0x1.60fb8ap-4f, 0x1.1acb12p-4f, 0x1.e4ffaep-6f, 0x1.90ab2cp-4f

// lgamma(2 + t) less its terms in t and t^2, over t^3, for |t| <= 0.5.
#define LGAMMA_TERMS                                                                                                   \
  -0x1.13e002p-4f, 0x1.513228p-6f, -0x1.e40848p-8f, 0x1.7ae326p-9f, -0x1.37a7c6p-10f, 0x1.09f224p-11f,                 \
      -0x1.036952p-12f, 0x1.d5c788p-14f

// x times the remainder of Stirling's formula, in 1 / x^2, for x >= 8.
#define STIRLING_TERMS 0x1.555556p-4f, -0x1.6c141ap-9f, 0x1.98f812p-11f

// J0(x) in x^2/8 - 1, for x <= 4.
#define J0_TERMS                                                                                                       \
  -0x1.9287cep-3f, -0x1.21c582p-1f, 0x1.eb096ap-2f, -0x1.0c5a8ap-3f, 0x1.2cb026p-6f, -0x1.9de976p-10f,                 \
      0x1.841d0ep-14f, -0x1.06e60ep-18f

// J1(x) / x in x^2/8 - 1, for x <= 4.
#define J1_TERMS                                                                                                       \
  0x1.21c582p-3f, -0x1.eb0968p-3f, 0x1.9287dp-4f, -0x1.2cb0cep-6f, 0x1.02b1d6p-9f, -0x1.224aeep-13f, 0x1.cc3154p-18f,  \
      -0x1.0e7c7cp-22f

// Y0(x) - 2/pi log(x) J0(x) in x^2/8 - 1, for x <= 4.
#define Y0_TERMS                                                                                                       \
  0x1.1de48p-1f, 0x1.a1331ap-5f, -0x1.9d62cap-2f, 0x1.340314p-3f, -0x1.9406d8p-6f, 0x1.343dcap-9f, -0x1.37c584p-13f,   \
      0x1.bffbfp-18f

// (Y1(x) - 2/pi (log(x) J1(x) - 1/x)) / x in x^2/8 - 1, for x <= 4.
#define Y1_TERMS                                                                                                       \
  0x1.51dd34p-4f, 0x1.369dbp-3f, -0x1.9cc7b6p-4f, 0x1.79eb3ep-6f, -0x1.6fd3d4p-9f, 0x1.c22a74p-13f, -0x1.7d4b74p-17f,  \
      0x1.d897bep-22f

// Hankel's P of order 0 in 8/x - 1, for x >= 4.
#define P0_TERMS                                                                                                       \
  0x1.ff7358p-1f, -0x1.13127cp-9f, -0x1.f7482p-11f, 0x1.4a90cp-14f, 0x1.2a71dap-17f, -0x1.09b118p-18f, 0x1.b713fep-22f

// Hankel's Q of order 0 in 8/x - 1, for x >= 4.
#define Q0_TERMS                                                                                                       \
  -0x1.fb8462p-7f, -0x1.f2ec6ap-7f, 0x1.86d8eep-12f, 0x1.87b854p-14f, -0x1.317p-16f, -0x1.07c686p-22f, 0x1.d0dc28p-21f

// Hankel's P of order 1 in 8/x - 1, for x >= 4.
#define P1_TERMS                                                                                                       \
  0x1.0075d8p+0f, 0x1.cf3df2p-9f, 0x1.b0a178p-10f, -0x1.b44a42p-14f, -0x1.afd46cp-17f, 0x1.498b46p-18f, -0x1.de1478p-22f

// Hankel's Q of order 1 in 8/x - 1, for x >= 4.
#define Q1_TERMS                                                                                                       \
  0x1.7e6c18p-5f, 0x1.7b61b4p-5f, -0x1.16744p-11f, -0x1.226c7cp-13f, 0x1.83037cp-16f, 0x1.21f066p-21f, -0x1.1dcd1ep-20f

// I0(x) sqrt(x) exp(-x) in 24/x - 1, for x >= 12.
#define I0_FAR_TERMS 0x1.9ab26p-2f, 0x1.1e0528p-9f, 0x1.d59dfep-15f, 0x1.7b99cp-19f, 0x1.de1f3ep-23f

// I1(x) sqrt(x) exp(-x) in 24/x - 1, for x >= 12.
#define I1_FAR_TERMS 0x1.920c28p-2f, -0x1.a3c986p-8f, -0x1.7eb5bap-14f, -0x1.03544ap-18f, -0x1.2b8e9p-22f

// sin(2 pi t) / t in t^2, for |t| <= 1/4.
#define TURN_TERMS 0x1.921fb6p+2f, -0x1.4abbc4p+5f, 0x1.4668fp+6f, -0x1.32533cp+6f, 0x1.3e15f6p+5f
