/* Programs include this out of habit. CUDA's driver API, which it declares in CUDA, is not mapped. */
#pragma once

#include "cuda_runtime.h"

#define CUDA_VERSION CUDART_VERSION
