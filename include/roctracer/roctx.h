// Named moments and ranges, which ROSEHIP_TRACE shows. The runtime holds these functions; -lroctx64 names it too.
#pragma once

#include <stdint.h>

#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1

typedef uint64_t roctx_range_id_t;

#pragma GCC visibility push(default)
#include <hip/api/marker_functions.h>
#pragma GCC visibility pop

#define roctxMark(message) roctxMarkA(message)
#define roctxRangePush(message) roctxRangePushA(message)
#define roctxRangeStart(message) roctxRangeStartA(message)
