// Indices, the packets that describe a launch, and what steers AMD's scheduler and caches.
#pragma once

#define AXIS(name, axis)                                                                                               \
  uint __rosehip_amdgcn_workitem_id_##name(void) { return __rosehip_thread_index(axis); }                              \
  uint __rosehip_amdgcn_workgroup_id_##name(void) { return __rosehip_block_index(axis); }
AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

// The start of HSA's dispatch packet, whose grid is in threads.
typedef struct {
  ushort header, dimensions, block[3], reserved;
  uint threads[3];
} Dispatch;

// The start of a kernel's hidden arguments.
typedef struct {
  uint blocks[3];
  ushort block[3];
} Implicit;

// The device linker gives these two a private packet of zeros, and clang reads the sizes of the block and the grid from
// it.
void __rosehip_fill_dispatch_ptr(void *packet) {
  Dispatch *dispatch = packet;
  dispatch->dimensions = 3;
#define FILL(axis)                                                                                                     \
  dispatch->block[axis] = __rosehip_block_size(axis);                                                                  \
  dispatch->threads[axis] = __rosehip_block_size(axis) * __rosehip_grid_size(axis);
  FILL(0) FILL(1) FILL(2)
#undef FILL
}

void __rosehip_fill_implicitarg_ptr(void *packet) {
  Implicit *implicit = packet;
#define FILL(axis)                                                                                                     \
  implicit->block[axis] = __rosehip_block_size(axis);                                                                  \
  implicit->blocks[axis] = __rosehip_grid_size(axis);
  FILL(0) FILL(1) FILL(2)
#undef FILL
}

// Hints to AMD's scheduler. A loop that sleeps is polling, and so lets other threads run anyway.
void __rosehip_amdgcn_s_sleep(int cycles) {}
void __rosehip_amdgcn_s_waitcnt(int counts) {}
void __rosehip_amdgcn_s_setprio(short priority) {}
void __rosehip_amdgcn_sched_barrier(int mask) {}
void __rosehip_amdgcn_sched_group_barrier(int mask, int size, int id) {}
void __rosehip_amdgcn_iglp_opt(int strategy) {}
void __rosehip_amdgcn_s_nop(short cycles) {}
void __rosehip_amdgcn_s_incperflevel(int level) {}
void __rosehip_amdgcn_s_decperflevel(int level) {}
void __rosehip_amdgcn_s_ttracedata(int word) {}
void __rosehip_amdgcn_s_ttracedata_imm(short word) {}

// Programs flush or invalidate a cache to see each other's writes, which a fence does.
#define CACHE_CONTROL(name)                                                                                            \
  void BUILTIN(name)(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }                                                \
  void INSTRUCTION(name)(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
CACHE_CONTROL(buffer_wbinvl1)
CACHE_CONTROL(buffer_wbinvl1_vol)
CACHE_CONTROL(buffer_gl0_inv)
CACHE_CONTROL(buffer_gl1_inv)
CACHE_CONTROL(buffer_inv)
CACHE_CONTROL(buffer_invl2)
CACHE_CONTROL(buffer_wbl2)
CACHE_CONTROL(global_inv)
CACHE_CONTROL(global_wb)
CACHE_CONTROL(s_dcache_inv)
CACHE_CONTROL(s_dcache_inv_vol)
CACHE_CONTROL(s_dcache_wb)

void INSTRUCTION(s_trap)(uint reason) { __builtin_trap(); }

// Rounding is to the nearest, and as in one of AMD's kernels there is no caller to find.
int __rosehip_llvm_get_rounding(void) { return 1; }
private
void *__rosehip_llvm_returnaddress(int level) { return 0; }
