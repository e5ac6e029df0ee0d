// Compiling device code at run time. Link with -lhiprtc.
#pragma once

#include <stdlib.h>

#include <hip/api/rtc.h>
#include <hip/hip_common.h>

#pragma GCC visibility push(default)
#include <hip/api/rtc_functions.h>
#pragma GCC visibility pop
