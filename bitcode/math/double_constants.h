// The constants of the math library in double.
//
// A list of terms is a polynomial, lowest power first: the Chebyshev series of the function named, taken at 60 digits
// and cut where the rest is too small to affect a result.
#pragma once

#define LN_2 pair(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define LN_10 pair(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53)
#define LOG2_E pair(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)
#define LOG10_E pair(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)
#define THIRD pair(0x1.5555555555555p-2, 0x1.5555555555555p-56)
#define PI pair(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53)
#define LN_PI pair(0x1.250d048e7a1bdp+0, 0x1.7abf2ad8d5088p-57)
#define LN_SQRT_2PI pair(0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55)
#define SQRT_HALF pair(0x1.6a09e667f3bcdp-1, -0x1.bdd3413b26456p-55)
#define LGAMMA_LINEAR pair(0x1.b0ee6072093cep-2, 0x1.6cb90701fbfabp-58)
#define LGAMMA_QUADRATIC pair(0x1.4a34cc4a60fa6p-2, 0x1.1873d8912200cp-56)
// What the two parts of PI leave out.
#define PI_REST -0x1.f1976b7ed8fbcp-109

// (exp(r) - 1 - r) / r^2 for |r| <= 0.35.
#define EXP_TERMS                                                                                                      \
  0x1.0000000000001p-1, 0x1.5555555555557p-3, 0x1.5555555553b71p-5, 0x1.111111110ff8bp-7, 0x1.6c16c1794c1p-10,         \
      0x1.a01a01ac9e13dp-13, 0x1.a019b629ec234p-16, 0x1.71ddfff5e5177p-19, 0x1.2894ebc59f102p-22, 0x1.af528379e0abp-26

// (exp(r) - 1 - r - r^2/2) / r^3 for |r| <= 0.35.
#define EXPM1_TERMS                                                                                                    \
  0x1.5555555555556p-3, 0x1.5555555555556p-5, 0x1.111111111091ap-7, 0x1.6c16c16c16214p-10, 0x1.a01a01a83a594p-13,      \
      0x1.a01a01a7408c9p-16, 0x1.71de0be7a90a7p-19, 0x1.27e4da1dd9eadp-22, 0x1.af3cd882630e2p-26,                      \
      0x1.1f75a43232826p-29

// (2 atanh(s) - 2s) / s^3 in s^2, for |s| <= 0.172.
#define LOG_TERMS                                                                                                      \
  0x1.5555555555558p-1, 0x1.999999999501ap-2, 0x1.2492492e3e965p-2, 0x1.c71c62847c2d7p-3, 0x1.7462cfe8a1887p-3,        \
      0x1.39fae16e7b3c1p-3, 0x1.2b83103bec838p-3

// (2 atanh(s) - 2s - 2s^3/3) / s^5 in s^2, for |s| <= 0.172.
#define PAIR_LOG_TERMS                                                                                                 \
  0x1.999999999999ap-2, 0x1.2492492492528p-2, 0x1.c71c71c6e8befp-3, 0x1.745d177c3af18p-3, 0x1.3b13952489738p-3,        \
      0x1.1118ec6046459p-3, 0x1.df75396606649p-4, 0x1.e07cd3709c4cfp-4

// (sin(r) - r) / r^3 in r^2, for |r| <= 0.8.
#define SIN_TERMS                                                                                                      \
  -0x1.5555555555555p-3, 0x1.111111111111p-7, -0x1.a01a01a0197d4p-13, 0x1.71de3a54362dbp-19, -0x1.ae6453ca7b06p-26,    \
      0x1.612146cee08aep-33, -0x1.aaf748f0b15cp-41

// (cos(r) - 1 + r^2/2) / r^4 in r^2, for |r| <= 0.8.
#define COS_TERMS                                                                                                      \
  0x1.5555555555555p-5, -0x1.6c16c16c168dcp-10, 0x1.a01a019f2e83fp-16, -0x1.27e4f9eee5e9dp-22, 0x1.1eeb3f042bb5ap-29,  \
      -0x1.9060017c03956p-37

// (atan(t) - t) / t^3 in t^2, for |t| <= 0.415.
#define ATAN_TERMS                                                                                                     \
  -0x1.5555555555555p-2, 0x1.999999999933cp-3, -0x1.2492492435224p-3, 0x1.c71c71848196bp-4, -0x1.745d0b06fdf64p-4,     \
      0x1.3b125fab8fdf7p-4, -0x1.10fa44c7b6ee8p-4, 0x1.dfe29d3f4ab78p-5, -0x1.a0856376a3e33p-5, 0x1.4125c32fabb9dp-5,  \
      -0x1.3996b623a0e37p-6

// erf(x) / x - 1 in x^2, for |x| <= 1.
#define ERF_TERMS                                                                                                      \
  0x1.06eba8214db68p-3, -0x1.812746b0379c1p-2, 0x1.ce2f21a040fbfp-4, -0x1.b82ce31204d17p-6, 0x1.565bccfa6f4bep-8,      \
      -0x1.c02db06ca928fp-11, 0x1.f9a2bee1b1f05p-14, -0x1.f4ca8c11f4161p-17, 0x1.b982295083cfcp-20,                    \
      -0x1.5c14fc0842667p-23, 0x1.d777c51831224p-27, -0x1.acbabf57ef501p-31

// log(erfcx(x)) in x - 3.5, for 1 <= x <= 6.
#define ERF_TAIL_TERMS                                                                                                 \
  -0x1.dcc8b29512d7ep+0, -0x1.107c691607bcdp-2, 0x1.105be5d25e6a2p-5, -0x1.5677ff29cf105p-8, 0x1.ca1053db0bd0dp-11,    \
      -0x1.34e7e40796e56p-13, 0x1.9922ad45f6fcbp-16, -0x1.0506155acd9d2p-18, 0x1.3a66387ab1eb7p-21,                    \
      -0x1.5a92e8369439dp-24, 0x1.47817cf434afcp-27, -0x1.aa026d5d8e494p-31, -0x1.b45df07c082c2p-36,                   \
      0x1.0da8be569c593p-35, -0x1.42f5d76e6ab1ap-37, 0x1.2116d90d7ca89p-39, -0x1.bbf39cccbb9eep-42,                    \
      0x1.2eebeb7b73057p-44, -0x1.3de2063575f22p-47, 0x1.2edd5c1980c52p-51, -0x1.47bf5f537eeefp-55,                    \
      0x1.7590fcfd36825p-56, 0x1.4038d9ccb662ap-57, -0x1.77007991f4f53p-58, 0x1.69e38bb2edb1bp-61

// (1 + 2x) erfcx(x) - 5/4 in (x - 3) / (x + 3), for x >= 0.
#define ERFCX_TERMS                                                                                                    \
  0x1.8a45afc930e5bp-9, -0x1.15c084bb9e8f2p-3, -0x1.85a15c58aa4f5p-5, 0x1.098366a5b464p-3, -0x1.e88b803a4a881p-4,      \
      0x1.17ca2877f2e0ap-4, -0x1.8574c40b69c6ap-6, 0x1.4b884e411d2bp-9, 0x1.ef1bdd0e61218p-10, -0x1.98db50c1995dap-11, \
      -0x1.b912639d3c363p-14, 0x1.065a32b51fa5p-13, 0x1.4c228d0f252afp-18, -0x1.513b2bf2e7a13p-16,                     \
      -0x1.885c4173e8118p-21, 0x1.d20dc1d6f2168p-19, 0x1.7dfecd6d595a4p-22, -0x1.4b09042715313p-21,                    \
      -0x1.2dabcbdb3b408p-23, 0x1.b56217b9146ccp-24, 0x1.60bcb894e79d1p-25, -0x1.c96dae03284b5p-27,                    \
      -0x1.1a5abb05ab718p-27, 0x1.0f1968e597de2p-30, 0x1.cd7350f20ad1ap-31

// erfinv(y) / y - 1 in y^2, for |y| <= 0.5.
#define ERFINV_TERMS                                                                                                   \
  -0x1.d203b725884abp-4, 0x1.db29fb2fee694p-3, 0x1.053c2c0aae149p-3, 0x1.62847c509527ap-4, 0x1.0a1316d1537b6p-4,       \
      0x1.a7c8cd6198e21p-5, 0x1.5ee229d0d026p-5, 0x1.2b355c8137148p-5, 0x1.fe16c13563078p-6, 0x1.03595df331597p-5,     \
      0x1.0cc7835d73245p-7, 0x1.2f3e28988f61bp-4, -0x1.3aeedf5122d5dp-4, 0x1.d17c7b07ac5f5p-4

// lgamma(2 + t) less its terms in t and t^2, over t^3, for |t| <= 0.5.
#define LGAMMA_TERMS                                                                                                   \
  -0x1.13e001a557607p-4, 0x1.51322ac7d843dp-6, -0x1.e404fc218f368p-8, 0x1.7add6eadd11fbp-9, -0x1.38ac5c2c3c419p-10,    \
      0x1.0b36af6f46be1p-11, -0x1.d3fd4c20d2b6ap-13, 0x1.a127c2d9babe9p-14, -0x1.78de77497c7aap-15,                    \
      0x1.580a1cf3e4663p-16, -0x1.3cb7ae6d3451cp-17, 0x1.2605d85392823p-18, -0x1.12361f435135cp-19,                    \
      0x1.f24cec24792eep-21, -0x1.d28e3c4f2289dp-22, 0x1.22db88d3154fdp-22, -0x1.17dfdbc1361fcp-23

// x times the remainder of Stirling's formula, in 1 / x^2, for x >= 8.
#define STIRLING_TERMS                                                                                                 \
  0x1.5555555555555p-4, -0x1.6c16c16c14a76p-9, 0x1.a01a017e2d3d3p-11, -0x1.38134db2f9c9ep-11, 0x1.b92c63c3424dcp-11,   \
      -0x1.ef92c057f9c65p-10, 0x1.4c1bf975f0773p-8

// J0(x) in x^2/8 - 1, for x <= 4.
#define J0_TERMS                                                                                                       \
  -0x1.9287ceca38d6bp-3, -0x1.21c581744c39cp-1, 0x1.eb0968d968a5bp-2, -0x1.0c5a89dc25e48p-3, 0x1.2cb0ce3a7686bp-6,     \
      -0x1.9de9d1840d9e3p-10, 0x1.830ec385561a6p-14, -0x1.066b29e60d188p-18, 0x1.0e184d980abfap-23,                    \
      -0x1.b4b4301eead01p-29, 0x1.1cf3484174073p-34, -0x1.3215c22af8872p-40

// J1(x) / x in x^2/8 - 1, for x <= 4.
#define J1_TERMS                                                                                                       \
  0x1.21c581744c39cp-3, -0x1.eb0968d968a52p-3, 0x1.9287ceca38d6cp-4, -0x1.2cb0ce3a76f7cp-6, 0x1.02b222f288773p-9,      \
      -0x1.224b12a296d11p-13, 0x1.cb3b8952e1f35p-18, -0x1.0e1854dc86843p-22, 0x1.eb4ab4a0e612fp-28,                    \
      -0x1.63ef80b052e3fp-33, 0x1.a4e34702848cap-39, -0x1.9d70d65a86bfp-45

// Y0(x) - 2/pi log(x) J0(x) in x^2/8 - 1, for x <= 4.
#define Y0_TERMS                                                                                                       \
  0x1.1de47f3d61dbbp-1, 0x1.a1331a69b9ad2p-5, -0x1.9d62c655f0441p-2, 0x1.3403132dcde11p-3, -0x1.9408055c44088p-6,      \
      0x1.343e1fcd27e77p-9, -0x1.36d3e4868d88dp-13, 0x1.bf172601b35aap-18, -0x1.e2e0081ac1c8bp-23,                     \
      0x1.9681749c063b5p-28, -0x1.1273bb3bad8b7p-33, 0x1.3026a7e86c819p-39, -0x1.195f082be4c53p-45

// (Y1(x) - 2/pi (log(x) J1(x) - 1/x)) / x in x^2/8 - 1, for x <= 4.
#define Y1_TERMS                                                                                                       \
  0x1.51dd34f6a80cp-4, 0x1.369daf19b82a4p-3, -0x1.9cc7b4993edeap-4, 0x1.79eb3dc1c8d59p-6, -0x1.6fd45fc637c6ep-9,       \
      0x1.c22abaa98d7b6p-13, -0x1.7c6b170a09e28p-17, 0x1.d7d9ec15026a1p-22, -0x1.c0736d0dc2db1p-27,                    \
      0x1.514dc247b8b97p-32, -0x1.9c0dbf8388261p-38, 0x1.a085fb49f46a9p-44

// Hankel's P of order 0 in 8/x - 1, for x >= 4.
#define P0_TERMS                                                                                                       \
  0x1.ff735723c2f2ap-1, -0x1.1312fdbf1ca15p-9, -0x1.f74569719ba11p-11, 0x1.4b0fc31583accp-14, 0x1.2708d71c6ecdbp-17,   \
      -0x1.189e249106cep-18, 0x1.336864afa1123p-21, 0x1.b048afc54f6dbp-24, -0x1.60fdac0154c34p-24,                     \
      0x1.96d72aacd4339p-26, -0x1.a215d3833dd5fp-30, -0x1.3749111ece4ffp-29, 0x1.86443669da275p-30,                    \
      -0x1.09d405011be27p-31, 0x1.d5a04539159b6p-34, 0x1.0f3cc5b86e123p-35, -0x1.6850e5ea28cb2p-34,                    \
      0x1.54b95f1b03ae5p-35, 0x1.10ba8ca3e7a23p-37, -0x1.f2d59569bd1c7p-38

// Hankel's Q of order 0 in 8/x - 1, for x >= 4.
#define Q0_TERMS                                                                                                       \
  -0x1.fb84626e66c45p-7, -0x1.f2ec3462e6ca6p-7, 0x1.86d8a64f4ebbp-12, 0x1.86df734931bap-14, -0x1.314dec51095b3p-16,    \
      0x1.73af47c4b34edp-23, 0x1.c531c9526555cp-21, -0x1.1a5ec78384ecap-22, 0x1.a72b9e9577ad1p-26,                     \
      0x1.0b597d05d11cbp-26, -0x1.53819d8e4d245p-27, 0x1.968a61e17ce53p-29, -0x1.ef2afbeb47899p-33,                    \
      -0x1.4c38a02b0e8d6p-32, 0x1.18749e09ba678p-32, -0x1.31c3146dd3ea9p-33, 0x1.60a1f504176a7p-36,                    \
      0x1.e6105984e3b19p-36, -0x1.9f88cfc6e9aecp-37

// Hankel's P of order 1 in 8/x - 1, for x >= 4.
#define P1_TERMS                                                                                                       \
  0x1.0075d72b47ffep+0, 0x1.cf3e9725a32dep-9, 0x1.b09fe5c4a7178p-10, -0x1.b4eadceffcb34p-14, -0x1.abe0dc01ce599p-17,   \
      0x1.5c95d5581beabp-18, -0x1.550e59a14befep-21, -0x1.1e0d3e2fba857p-23, 0x1.9c8f420210949p-24,                    \
      -0x1.c085b7ef7fcbep-26, 0x1.4dd14fb2b9b0dp-30, 0x1.6ec44281dc541p-29, -0x1.b3084e44c3287p-30,                    \
      0x1.1c70c9a56591cp-31, -0x1.ccb0b5cd37009p-34, -0x1.55ec1560a63ep-35, 0x1.8862e63a68735p-34,                     \
      -0x1.68d2c7a3959e4p-35, -0x1.32d0449c171e9p-37, 0x1.0dd50fc7d58ap-37

// Hankel's Q of order 1 in 8/x - 1, for x >= 4.
#define Q1_TERMS                                                                                                       \
  0x1.7e6c188cab085p-5, 0x1.7b61a5acdc0f5p-5, -0x1.1674395296d4dp-11, -0x1.21f05c2e43a09p-13, 0x1.82f1a5b82977dp-16,   \
      0x1.02688536e06e5p-24, -0x1.194c8b1e6bd47p-20, 0x1.44ce5023fedf5p-22, -0x1.9a1802fd5ad05p-26,                    \
      -0x1.45440b91f824fp-26, 0x1.807e89db5da99p-27, -0x1.b67e6927fe1b7p-29, 0x1.906d7d25a0a22p-33,                    \
      0x1.892258194c0a2p-32, -0x1.3718b29ba42cp-32, 0x1.439686d117185p-33, -0x1.491f602dfebcbp-36,                     \
      -0x1.0841067918f65p-35, 0x1.b7668b410f05bp-37

// I0(x) sqrt(x) exp(-x) in 24/x - 1, for x >= 12.
#define I0_FAR_TERMS                                                                                                   \
  0x1.9ab25f8f56038p-2, 0x1.1e0569de029eap-9, 0x1.d5a27f3779486p-15, 0x1.77807b3f63c9ep-19, 0x1.d2593fb577496p-23,     \
      0x1.96f66a0aa14a1p-26, 0x1.d9431254d563bp-29, 0x1.649d890ce952dp-31, 0x1.578d60f5e52a2p-33,                      \
      0x1.93757767e661ep-35, 0x1.495c7fadb0301p-36, 0x1.103570426d669p-36, 0x1.316ec18ac73e1p-37,                      \
      -0x1.ac81f5df872b1p-39, -0x1.4deff3a9a1defp-38, -0x1.0f8a28ea9e8f4p-42, 0x1.6a686ca2b6057p-41

// I1(x) sqrt(x) exp(-x) in 24/x - 1, for x >= 12.
#define I1_FAR_TERMS                                                                                                   \
  0x1.920c27c8dc633p-2, -0x1.a3c9adbe35586p-8, -0x1.7eb85088a705p-14, -0x1.00e3b42205297p-18, -0x1.24caf52ca1ba1p-22,  \
      -0x1.e564a895e7b07p-26, -0x1.10a5ea26a59f6p-28, -0x1.90ac96107b67cp-31, -0x1.7a95fd3e9c99dp-33,                  \
      -0x1.b67c213dce8a5p-35, -0x1.5feccb3f861c3p-36, -0x1.1e02d8391dcf9p-36, -0x1.434ca58afe09cp-37,                  \
      0x1.aa9639cd7399ap-39, 0x1.59faa0eb05dfcp-38, 0x1.42828a96a522fp-42, -0x1.70c764124a119p-41
