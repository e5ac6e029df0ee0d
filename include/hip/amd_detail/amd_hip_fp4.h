/* Programs include this file by name. Its contents are part of hip_fp4.h. */
#pragma once

#include <hip/hip_fp4.h>
