/* Programs include this file by name. Its contents are part of hip_cooperative_groups.h. */
#pragma once

#include <hip/hip_cooperative_groups.h>
