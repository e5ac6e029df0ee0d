// clock64 and wall_clock64.
//
// Not every driver has a clock that a kernel can read. This is a counter that each reading advances by about the cycles
// that the reading costs. So it never goes back, and a loop that waits for it to pass a value ends in roughly the right
// time; but it does not measure other work.

#define CYCLES_PER_READING 16

static global ulong cycles;

ulong __rosehip_llvm_readcyclecounter(void) {
  return __atomic_add_fetch(&cycles, CYCLES_PER_READING, __ATOMIC_RELAXED);
}

ulong __rosehip_llvm_readsteadycounter(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_amdgcn_s_memtime(void) { return __rosehip_llvm_readcyclecounter(); }
ulong __rosehip_amdgcn_s_memrealtime(void) { return __rosehip_llvm_readcyclecounter(); }
