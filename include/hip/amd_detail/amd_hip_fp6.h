/* Programs include this file by name. Its contents are part of hip_fp6.h. */
#pragma once

#include <hip/hip_fp6.h>
