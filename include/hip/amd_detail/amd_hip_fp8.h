/* Programs include this file by name. Its contents are part of hip_fp8.h. */
#pragma once

#include <hip/hip_fp8.h>
