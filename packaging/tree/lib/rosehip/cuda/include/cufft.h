/* cuFFT, as other names for hipFFT. A handle is a pointer, and not an int. */
#pragma once

/* NVIDIA's helper_cuda.h tests for this. */
#define _CUFFT_H_

#include "cuComplex.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#include <hipfft/hipfftXt.h>

#include "rosehip_cufft_names.h"

#define CUFFT_INVERSE HIPFFT_BACKWARD
#define CUFFT_LICENSE_ERROR ((hipfftResult)15)
