// clock64 and wall_clock64.
//
// Not every driver has a clock that a kernel can read. This is a counter that each reading advances by the fewest
// cycles that a reading costs, so it never goes back and a loop that waits on it ends. The runtime finds it by its
// name, and on a CPU keeps it up with real time.

#define CYCLES_PER_READING 16

static global ulong __rosehip_clock;

ulong __rosehip_llvm_readcyclecounter(void) {
  return __atomic_add_fetch(&__rosehip_clock, CYCLES_PER_READING, __ATOMIC_RELAXED);
}

ulong __rosehip_llvm_readsteadycounter(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_amdgcn_s_memtime(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_amdgcn_s_memrealtime(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_instruction_s_memtime(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_instruction_s_memrealtime(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __ockl_steadyctr_u64(void) { return __rosehip_llvm_readcyclecounter(); }
