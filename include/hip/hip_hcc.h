/* Programs include this file by name. Its contents are part of hip_ext.h. */
#pragma once

#include <hip/hip_ext.h>
