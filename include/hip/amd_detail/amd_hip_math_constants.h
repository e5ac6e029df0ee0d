/* Programs include this file by name. Its contents are part of hip_math_constants.h. */
#pragma once

#include <hip/hip_math_constants.h>
