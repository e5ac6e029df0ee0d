/* Programs include this file by name. Its contents are part of hip_runtime.h. */
#pragma once

#include <hip/hip_runtime.h>
