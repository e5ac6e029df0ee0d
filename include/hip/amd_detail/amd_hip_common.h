/* Programs include this file by name. Its contents are part of hip_common.h. */
#pragma once

#include <hip/hip_common.h>
