// The barrier of a cooperative launch's whole grid.

#include "primitives.h"

enum { ARRIVED, ROUND };

// One thread waits for each block. The last to arrive starts the next round, which releases the others.
CONVERGENT void __rosehip_grid_barrier(void) {
  global uint *words = __rosehip_grid_barrier_words();
  uint blocks = __rosehip_grid_size(0) * __rosehip_grid_size(1) * __rosehip_grid_size(2);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __rosehip_barrier();
  if ((__rosehip_thread_index(0) | __rosehip_thread_index(1) | __rosehip_thread_index(2)) == 0) {
    uint current = __atomic_load_n(words + ROUND, __ATOMIC_ACQUIRE);
    if (__atomic_fetch_add(words + ARRIVED, 1, __ATOMIC_ACQ_REL) == blocks - 1) {
      __atomic_store_n(words + ARRIVED, 0, __ATOMIC_RELAXED);
      __atomic_store_n(words + ROUND, current + 1, __ATOMIC_RELEASE);
    }
    while (__atomic_load_n(words + ROUND, __ATOMIC_ACQUIRE) == current) {
    }
  }
  __rosehip_barrier();
}
