/* hipFFT's extended calls. Those that name their types work, but not in half precision. */
#pragma once

#include <hipfft/hipfft.h>

typedef struct hipLibXtDesc_t hipLibXtDesc;

typedef enum hipfftXtCopyType_t {
  HIPFFT_COPY_HOST_TO_DEVICE,
  HIPFFT_COPY_DEVICE_TO_HOST,
  HIPFFT_COPY_DEVICE_TO_DEVICE,
  HIPFFT_COPY_UNDEFINED,
} hipfftXtCopyType;

typedef enum hipfftXtCallbackType_t {
  HIPFFT_CB_LD_COMPLEX,
  HIPFFT_CB_LD_COMPLEX_DOUBLE,
  HIPFFT_CB_LD_REAL,
  HIPFFT_CB_LD_REAL_DOUBLE,
  HIPFFT_CB_ST_COMPLEX,
  HIPFFT_CB_ST_COMPLEX_DOUBLE,
  HIPFFT_CB_ST_REAL,
  HIPFFT_CB_ST_REAL_DOUBLE,
  HIPFFT_CB_UNDEFINED,
} hipfftXtCallbackType;

typedef enum hipfftXtSubFormat_t {
  HIPFFT_XT_FORMAT_INPUT,
  HIPFFT_XT_FORMAT_OUTPUT,
  HIPFFT_XT_FORMAT_INPLACE,
  HIPFFT_XT_FORMAT_INPLACE_SHUFFLED,
  HIPFFT_XT_FORMAT_1D_INPUT_SHUFFLED,
  HIPFFT_FORMAT_UNDEFINED,
} hipfftXtSubFormat;

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

hipfftResult hipfftXtMakePlanMany(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride,
                                  long long idist, hipDataType in, long long *onembed, long long ostride,
                                  long long odist, hipDataType out, long long batch, size_t *work,
                                  hipDataType execution);
hipfftResult hipfftXtGetSizeMany(hipfftHandle plan, int rank, long long *n, long long *inembed, long long istride,
                                 long long idist, hipDataType in, long long *onembed, long long ostride,
                                 long long odist, hipDataType out, long long batch, size_t *work,
                                 hipDataType execution);
hipfftResult hipfftXtExec(hipfftHandle plan, void *in, void *out, int direction);

#define __ROSEHIP_UNSUPPORTED(name, ...) hipfftResult hipfftXt##name(__VA_ARGS__);
#include <hipfft/unsupported.h>
#undef __ROSEHIP_UNSUPPORTED

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
