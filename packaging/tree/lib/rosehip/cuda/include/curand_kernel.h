/* cuRAND's device functions. */
#pragma once

#include <hiprand/hiprand_kernel.h>

#include "curand.h"
