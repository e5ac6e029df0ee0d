// Loads and stores of 16 bytes that no other thread can see half done.
//
// AMD's GPUs make such an access in one step, and programs pass a value with its flag that way. No driver offers it, so
// each access goes by a sequence lock that its address picks. A writer makes the sequence odd while it writes. A reader
// writes nothing, and tries again unless the sequence was even and the same before and after.
//
// The locks are a variable of the module, so they order only its own kernels.

#include "primitives.h"

#define LOCKS 1024

static global uint sequences[LOCKS];

static global uint *sequence_for(const void *address) { return &sequences[(ulong)address / 16 % LOCKS]; }

static uint brief(uint seen) {
  __rosehip_brief_lock(seen);
  return seen;
}

#define READ(address, order) brief(__scoped_atomic_load_n(address, order, __MEMORY_SCOPE_DEVICE))
#define WRITE(address, value, order) __scoped_atomic_store_n(address, value, order, __MEMORY_SCOPE_DEVICE)
#define FENCE(order) __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_DEVICE)

uint4 __rosehip_load_indivisibly(const volatile uint *words) {
  global uint *sequence = sequence_for((const void *)words);
  for (;;) {
    uint before = READ(sequence, __ATOMIC_ACQUIRE);
    uint4 value = (uint4)(words[0], words[1], words[2], words[3]);
    FENCE(__ATOMIC_ACQUIRE);
    if (READ(sequence, __ATOMIC_RELAXED) == (before & ~1u))
      return value;
  }
}

void __rosehip_store_indivisibly(volatile uint *words, uint4 value) {
  global uint *sequence = sequence_for((const void *)words);
  uint before;
  do
    before = brief(__scoped_atomic_fetch_or(sequence, 1, __ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE));
  while (before % 2);
  FENCE(__ATOMIC_RELEASE);
  words[0] = value.x, words[1] = value.y, words[2] = value.z, words[3] = value.w;
  WRITE(sequence, before + 2, __ATOMIC_RELEASE);
}
