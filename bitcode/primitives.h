// The operations that the device linker implements itself, in each kernel form. The rest of the library is built on
// these and on OpenCL C's by-value math and integer functions.
#pragma once

#define PURE __attribute__((const))
#define CONVERGENT __attribute__((convergent))
// A function that kernels really call. It must never wait for another thread, nor write the program's own memory.
#define CALLED __attribute__((noinline))

// `axis` is 0, 1 or 2, and must be a constant once calls are inlined.
PURE uint __rosehip_thread_index(uint axis);
PURE uint __rosehip_block_index(uint axis);
PURE uint __rosehip_block_size(uint axis);
PURE uint __rosehip_grid_size(uint axis);

// Waits for every thread of the block that has not returned, and orders shared and global memory.
CONVERGENT void __rosehip_barrier(void);

PURE uint __rosehip_warp_size(void);
PURE uint __rosehip_lane(void);
// A bit for each active lane whose `vote` is not zero.
CONVERGENT ulong __rosehip_ballot(int vote);
// The `value` of lane `source` modulo the warp size, or zero if that lane is not active.
CONVERGENT uint __rosehip_shuffle(uint value, uint source);
// Orders memory among the lanes of a warp.
CONVERGENT void __rosehip_warp_barrier(void);

PURE int __rosehip_is_shared(const void *pointer);
PURE int __rosehip_is_private(const void *pointer);

// Fields of the launch header in hiprt/image.
PURE global void *__rosehip_report_buffer(void);
PURE global void *__rosehip_verdict(void);
PURE global void *__rosehip_heap(void);
PURE int __rosehip_is_cooperative(void);
// Two words that the launch's blocks share, and that are zero when it starts. Only a kernel that may wait has them.
PURE global uint *__rosehip_grid_barrier_words(void);
