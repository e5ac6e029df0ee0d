// The release of ROCm that Rosehip stands in for.
#pragma once

#define ROCM_VERSION_MAJOR 7
#define ROCM_VERSION_MINOR 2
#define ROCM_VERSION_PATCH 4
#define ROCM_BUILD_INFO "7.2.4-rosehip"

typedef enum {
  VerSuccess = 0,
  VerIncorrectParameters,
  VerMemoryAllocationFailed,
  VerValuesNotDefined,
  VerErrorMAX,
} VerErrors;

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) VerErrors getROCmVersion(unsigned *major, unsigned *minor, unsigned *patch);
