// Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.
// clang-format off
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Names a moment.
void roctxMarkA(const char *message);

// Opens a range on the calling thread, and returns how many enclose it.
int roctxRangePushA(const char *message);

// Closes the thread's latest range, and returns how many enclosed it, or -1 if there is none.
int roctxRangePop(void);

// Opens a range that need not nest, and that any thread may close.
uint64_t roctxRangeStartA(const char *message);

// Closes a range from `roctxRangeStartA`.
void roctxRangeStop(uint64_t range);

// Returns 4, the major version of this interface.
uint32_t roctx_version_major(void);

// Returns 1, the minor version of this interface.
uint32_t roctx_version_minor(void);

// Would resume a profiler. The timeline covers the whole run.
void roctracer_start(void);

// Would pause a profiler.
void roctracer_stop(void);

#ifdef __cplusplus
}
#endif
