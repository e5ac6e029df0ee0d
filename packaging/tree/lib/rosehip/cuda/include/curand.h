/* cuRAND, as other names for hipRAND. The sequences are hipRAND's. */
#pragma once

/* NVIDIA's helper_cuda.h tests for this. */
#define CURAND_H_

#include "cuda_runtime_api.h"
#include <hiprand/hiprand.h>

#include "rosehip_curand_names.h"
