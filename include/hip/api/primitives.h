// Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.
// clang-format off
#pragma once

// `axis` is 0, 1 or 2, and must be a constant once calls are inlined.
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_thread_index(unsigned axis);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_block_index(unsigned axis);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_block_size(unsigned axis);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_grid_size(unsigned axis);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_warp_size(void);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_lane(void);
// Waits for every thread of the block that has not returned, and orders shared and global memory.
__ROSEHIP_PRIMITIVE __attribute__((convergent)) void __rosehip_barrier(void);
// Orders memory among the lanes of a warp.
__ROSEHIP_PRIMITIVE __attribute__((convergent)) void __rosehip_warp_barrier(void);
// A bit for each active lane whose `vote` is not zero.
__ROSEHIP_PRIMITIVE __attribute__((convergent)) unsigned long __rosehip_ballot(int vote);
// The `value` of lane `source` modulo the warp size, or zero if that lane is not active.
__ROSEHIP_PRIMITIVE __attribute__((convergent)) unsigned __rosehip_shuffle(unsigned value, unsigned source);
// Marks a `_sync` function, for checks.
__ROSEHIP_PRIMITIVE __attribute__((convergent)) void __rosehip_sync_mask(unsigned long mask);
// Says that an atomic operation has read this from a lock whose holders never wait or meet others.
__ROSEHIP_PRIMITIVE __attribute__((nothrow)) void __rosehip_brief_lock(unsigned seen);
// The sum of the products of four bytes. The first so many operands have signed ones, which must be a constant.
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_dot(unsigned first, unsigned second, unsigned signed_operands);
// The `modes` of a texture's descriptor.
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_texture_modes(const void *handle);
// Four channels from the driver's sampler, and then zero if it has no answer. The three numbers are constants.
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __attribute__((vector_size(32))) __rosehip_fetch(const void *handle, int channels, int floats, int axes, float x, float y, float z, int layer);
__ROSEHIP_PRIMITIVE __attribute__((const)) int __rosehip_is_shared(const void *pointer);
__ROSEHIP_PRIMITIVE __attribute__((const)) int __rosehip_is_private(const void *pointer);
// A thread's stack for recursive functions. A cycle of calls that leads into another is a level above it.
__ROSEHIP_PRIMITIVE __attribute__((const)) void * __rosehip_stack(unsigned level);
__ROSEHIP_PRIMITIVE __attribute__((const)) unsigned __rosehip_stack_bytes(void);
// Two words that the launch's blocks share, and that are zero when it starts. Only a kernel that may wait has them.
__ROSEHIP_PRIMITIVE __attribute__((const)) __ROSEHIP_GLOBAL unsigned * __rosehip_grid_barrier_words(void);
// These four come from the launch's header.
__ROSEHIP_PRIMITIVE __attribute__((const)) __ROSEHIP_GLOBAL void * __rosehip_report_buffer(void);
__ROSEHIP_PRIMITIVE __attribute__((const)) __ROSEHIP_GLOBAL void * __rosehip_verdict(void);
__ROSEHIP_PRIMITIVE __attribute__((const)) __ROSEHIP_GLOBAL void * __rosehip_heap(void);
__ROSEHIP_PRIMITIVE __attribute__((const)) int __rosehip_is_cooperative(void);
