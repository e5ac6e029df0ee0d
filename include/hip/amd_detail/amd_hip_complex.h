/* Programs include this file by name. Its contents are part of hip_complex.h. */
#pragma once

#include <hip/hip_complex.h>
