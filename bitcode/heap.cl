// malloc and free, and so new and delete, in device code.
//
// The heap is cut into granules, with a bit for each that says it is taken. A thread claims a run of bits with atomic
// operations and gives them back if it meets another's. No thread ever waits, since lanes of one warp could not.

#include "primitives.h"

#define GRANULE 16
#define WORD_BITS 32

// Each WORD_BITS granules cost one word of bits. Another granule is kept back for alignment.
static uint granule_count(global Heap *heap) {
  ulong overhead = sizeof(Heap) + GRANULE;
  ulong words = heap->bytes > overhead ? (heap->bytes - overhead) / (WORD_BITS * GRANULE + sizeof(uint)) : 0;
  return words < INT_MAX / WORD_BITS ? words * WORD_BITS : INT_MAX / WORD_BITS * WORD_BITS;
}

static global uchar *first_granule(global Heap *heap) {
  return (global uchar *)heap->taken + (granule_count(heap) / 8 + GRANULE - 1) / GRANULE * GRANULE;
}

static uint word_start(uint bit) { return bit & -WORD_BITS; }

// The bits of `bit`'s word from there up to `end`.
static uint bits_until(uint bit, uint end) {
  uint span = end - word_start(bit);
  return (span < WORD_BITS ? (1u << span) - 1 : ~0u) & ~0u << bit % WORD_BITS;
}

static void release(global Heap *heap, uint start, uint end) {
  for (uint bit = start; bit < end; bit = word_start(bit) + WORD_BITS)
    __atomic_fetch_and(&heap->taken[bit / WORD_BITS], ~bits_until(bit, end), __ATOMIC_RELEASE);
}

// Returns `start` if the run is now the caller's, and otherwise the next place where it might fit.
static uint claim(global Heap *heap, uint start, uint end) {
  for (uint bit = start; bit < end; bit = word_start(bit) + WORD_BITS) {
    global uint *word = &heap->taken[bit / WORD_BITS];
    uint wanted = bits_until(bit, end), before = __atomic_fetch_or(word, wanted, __ATOMIC_ACQUIRE);
    if (before & wanted) {
      __atomic_fetch_and(word, ~(wanted & ~before), __ATOMIC_RELAXED);
      release(heap, start, bit);
      uint free_above = ~before & ~0u << (WORD_BITS - 1 - __builtin_clz(before & wanted));
      return word_start(bit) + __builtin_ctzg(free_above, WORD_BITS);
    }
  }
  return start;
}

// A block's first granule holds its length, and the caller gets the rest.
CALLED ulong __ockl_dm_alloc(ulong bytes) {
  global Heap *heap = __rosehip_heap();
  uint count = granule_count(heap);
  if (bytes == 0 || bytes >= (ulong)count * GRANULE)
    return 0;
  uint length = (bytes + GRANULE - 1) / GRANULE + 1;
  uint first = __atomic_fetch_add(&heap->cursor, length, __ATOMIC_RELAXED) % count;
  bool wrapped = false;
  for (uint start = first; !wrapped || start < first;) {
    if (start + length > count) {
      if (wrapped)
        break;
      wrapped = true;
      start = 0;
      continue;
    }
    uint next = claim(heap, start, start + length);
    if (next == start) {
      global uchar *block = first_granule(heap) + (ulong)start * GRANULE;
      *(global uint *)block = length;
      return (ulong)(block + GRANULE);
    }
    start = next;
  }
  return 0;
}

CALLED void __ockl_dm_dealloc(ulong address) {
  if (address == 0)
    return;
  global Heap *heap = __rosehip_heap();
  ulong offset = address - GRANULE - (ulong)first_granule(heap), start = offset / GRANULE;
  uint count = granule_count(heap);
  // Freeing what malloc did not give would corrupt the heap without a word.
  if (offset % GRANULE || start >= count)
    __builtin_trap();
  global uint *length = (global uint *)(first_granule(heap) + offset);
  uint granules = *length;
  if (granules == 0 || granules > count - start)
    __builtin_trap();
  *length = 0;
  release(heap, start, start + granules);
}
