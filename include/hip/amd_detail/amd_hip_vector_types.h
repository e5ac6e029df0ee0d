/* Programs include this file by name. Its contents are part of hip_vector_types.h. */
#pragma once

#include <hip/hip_vector_types.h>
