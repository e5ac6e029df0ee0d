/* Programs include this file by name. Its contents are part of hip_bfloat16.h. */
#pragma once

#include <hip/hip_bfloat16.h>
