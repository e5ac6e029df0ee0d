/* Programs include this file by name. Its contents are part of hip_bf16.h. */
#pragma once

#include <hip/hip_bf16.h>
