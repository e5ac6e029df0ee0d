// malloc and free, and so new and delete, in device code.
//
// The heap is cut into pages, with a bit for each that says it is taken. A large block is a run of pages. A small one
// is a slot of a *slab*, which is one page of slots of one size. Both are taken from as low as they fit, so blocks that
// live long lie together whatever comes and goes between them. No thread ever waits, since lanes of one warp could not.
//
// A search starts at a hint, which it raises, and which whoever frees something lowers. A race can leave a hint too
// high, so a thread searches again from the start before it gives up.

#include "primitives.h"

#define WORD_BITS 32
#define GRANULE 16
#define LARGEST_SLOT (HEAP_PAGE_BYTES / 2)
#define NONE UINT_MAX
#define PATIENCE 64
// A slab's state is its class plus one, shifted by this, and then the count of the threads that have or seek a slot
// there.
#define CLASS_SHIFT 24

#define LOAD(word) __atomic_load_n(word, __ATOMIC_RELAXED)

typedef struct {
  uint state;
  // In the first page of a large block, how many it has.
  uint length;
  uint slots[HEAP_PAGE_BYTES / GRANULE / WORD_BITS];
} Page;

// What follows the heap's header. Each map has a bit for each page.
typedef struct {
  global Heap *header;
  uint count, words;
  global Page *pages;
  global uint *taken;
  // A map for each class, of the slabs that may have room.
  global uint *roomy;
  global uchar *memory;
} Parts;

static Parts parts(void) {
  global Heap *heap = __rosehip_heap();
  // Each page is reckoned four bytes for its bits. That leaves room to round the maps up, with one more word for each.
  ulong overhead = sizeof(Heap) + (1 + HEAP_CLASSES) * sizeof(uint) + GRANULE;
  ulong count = (heap->bytes - overhead) / (HEAP_PAGE_BYTES + sizeof(Page) + 4);
  Parts all = {heap, count < INT_MAX ? count : INT_MAX};
  all.words = (all.count + WORD_BITS - 1) / WORD_BITS;
  all.pages = (global Page *)(heap + 1);
  all.taken = (global uint *)(all.pages + all.count);
  all.roomy = all.taken + all.words;
  all.memory = (global uchar *)heap + (heap->bytes & -GRANULE) - (ulong)all.count * HEAP_PAGE_BYTES;
  return all;
}

static ulong address_of(Parts all, uint page) { return (ulong)all.memory + (ulong)page * HEAP_PAGE_BYTES; }

static uint highest_bit(uint bits) { return WORD_BITS - 1 - __builtin_clz(bits); }

static uint word_start(uint bit) { return bit & -WORD_BITS; }

// The bits of `bit`'s word from there up to `end`.
static uint bits_until(uint bit, uint end) {
  uint span = end - word_start(bit);
  return (span < WORD_BITS ? (1u << span) - 1 : ~0u) & ~0u << bit % WORD_BITS;
}

static void lower(global uint *hint, uint to) {
  if (LOAD(hint) > to)
    __atomic_fetch_min(hint, to, __ATOMIC_RELAXED);
}

// It stays if another thread has moved it.
static void raise(global uint *hint, uint from, uint to) {
  if (to > from)
    __atomic_compare_exchange_n(hint, &from, to, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

static void clear_pages(Parts all, uint start, uint end) {
  for (uint bit = start; bit < end; bit = word_start(bit) + WORD_BITS)
    __atomic_fetch_and(&all.taken[bit / WORD_BITS], ~bits_until(bit, end), __ATOMIC_RELEASE);
}

// Returns `start` if the run is now the caller's, and otherwise the next place where it might fit.
static uint claim_pages(Parts all, uint start, uint end) {
  for (uint bit = start; bit < end; bit = word_start(bit) + WORD_BITS) {
    global uint *word = &all.taken[bit / WORD_BITS];
    uint wanted = bits_until(bit, end), before = LOAD(word);
    if (!(before & wanted) && (before = __atomic_fetch_or(word, wanted, __ATOMIC_ACQUIRE)) & wanted)
      __atomic_fetch_and(word, ~(wanted & ~before), __ATOMIC_RELAXED);
    if (before & wanted) {
      clear_pages(all, start, bit);
      return word_start(bit) + __builtin_ctzg(~before & ~0u << highest_bit(before & wanted), WORD_BITS);
    }
  }
  return start;
}

static uint take_pages(Parts all, uint length, bool trusts_hints) {
  global uint *hint = &all.header->first_runs[highest_bit(length)];
  uint first = trusts_hints ? LOAD(hint) : 0;
  for (uint start = first, next; start + length <= all.count; start = next)
    if ((next = claim_pages(all, start, start + length)) == start) {
      raise(hint, first, start + length);
      return start;
    }
  return NONE;
}

static void release_pages(Parts all, uint start, uint length) {
  clear_pages(all, start, start + length);
  for (uint order = 0; order <= highest_bit(length); order++)
    lower(&all.header->first_runs[order], start);
}

// Slots have 16, 32, 48, 64, 96, 128, 192 and so on bytes.
static uint slot_bytes(uint size_class) {
  return size_class == 0 ? GRANULE : (2 + (~size_class & 1)) * GRANULE << (size_class - 1) / 2;
}

static uint class_of(uint bytes) {
  uint last = (bytes - 1) / GRANULE, order = highest_bit(last | 1);
  return last < 2 ? last : 2 * order + (last >> (order - 1) & 1);
}

static uint slot_count(uint size_class) { return HEAP_PAGE_BYTES / slot_bytes(size_class); }

static uint count_in(uint state) { return state & ((1 << CLASS_SHIFT) - 1); }

static void offer_slab(Parts all, uint page, uint size_class) {
  global uint *word = &all.roomy[size_class * all.words + page / WORD_BITS];
  if (!(LOAD(word) >> page % WORD_BITS & 1))
    __atomic_fetch_or(word, 1u << page % WORD_BITS, __ATOMIC_RELAXED);
  lower(&all.header->first_roomy[size_class], page / WORD_BITS);
}

// Takes the caller off a page's count. The last to leave a slab frees its page.
static void leave_slab(Parts all, uint page) {
  global uint *state = &all.pages[page].state;
  uint left = __atomic_sub_fetch(state, 1, __ATOMIC_ACQ_REL), tag = left >> CLASS_SHIFT;
  if (tag == 0)
    return;
  if (count_in(left) == 0 && __atomic_compare_exchange_n(state, &left, 0, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
    release_pages(all, page, 1);
  else if (count_in(left) < slot_count(tag - 1))
    offer_slab(all, page, tag - 1);
}

// Gives a slab that has counted the caller in, and so has a slot for it.
static uint enter_old_slab(Parts all, uint size_class, bool trusts_hints) {
  global uint *hint = &all.header->first_roomy[size_class], *map = all.roomy + size_class * all.words;
  uint first = trusts_hints ? LOAD(hint) : 0, end = LOAD(&all.header->slab_words);
  for (uint word = first; word < end; word++)
    for (uint bits = LOAD(&map[word]); bits; bits &= bits - 1) {
      uint page = word * WORD_BITS + __builtin_ctz(bits);
      uint before = __atomic_fetch_add(&all.pages[page].state, 1, __ATOMIC_ACQUIRE);
      if (before >> CLASS_SHIFT == size_class + 1 && count_in(before) < slot_count(size_class)) {
        raise(hint, first, word);
        return page;
      }
      // In this order, leaving offers the slab again if a slot has been freed meanwhile.
      __atomic_fetch_and(&map[word], ~(bits & -bits), __ATOMIC_RELAXED);
      leave_slab(all, page);
    }
  raise(hint, first, end);
  return NONE;
}

static uint enter_new_slab(Parts all, uint size_class, bool trusts_hints) {
  uint page = take_pages(all, 1, trusts_hints);
  if (page != NONE) {
    // Threads that have come by a stale bit may be counted there, and will leave.
    __atomic_fetch_add(&all.pages[page].state, (size_class + 1) << CLASS_SHIFT | 1, __ATOMIC_ACQ_REL);
    __atomic_fetch_max(&all.header->slab_words, page / WORD_BITS + 1, __ATOMIC_RELAXED);
    offer_slab(all, page, size_class);
  }
  return page;
}

// Thousands of threads may find no room at once. If each made a slab they would take every page, so only as many do as
// will serve them all. The rest look again, and make their own only when their patience ends.
static uint enter_slab(Parts all, uint size_class) {
  global uint *seekers = &all.header->seekers[size_class];
  uint page = NONE;
#pragma nounroll
  for (uint round = 0; round <= PATIENCE && page == NONE; round++) {
    bool is_last = round == PATIENCE;
    page = enter_old_slab(all, size_class, !is_last);
    if (page == NONE) {
      if (__atomic_fetch_add(seekers, 1, __ATOMIC_RELAXED) % slot_count(size_class) == 0 || is_last)
        page = enter_new_slab(all, size_class, !is_last);
      __atomic_fetch_sub(seekers, 1, __ATOMIC_RELAXED);
    }
  }
  return page;
}

static uint take_slot(global Page *slab, uint count) {
  for (uint bit = 0;;) {
    global uint *word = &slab->slots[bit / WORD_BITS];
    uint vacant = ~LOAD(word) & bits_until(bit, count), lowest = vacant & -vacant;
    if (!vacant)
      bit = bit + WORD_BITS < count ? bit + WORD_BITS : 0;
    else if (!(__atomic_fetch_or(word, lowest, __ATOMIC_ACQUIRE) & lowest))
      return bit + highest_bit(lowest);
  }
}

CALLED ulong __ockl_dm_alloc(ulong bytes) {
  Parts all = parts();
  if (bytes == 0 || bytes > (ulong)all.count * HEAP_PAGE_BYTES)
    return 0;
  if (bytes <= LARGEST_SLOT) {
    uint size_class = class_of(bytes), page = enter_slab(all, size_class);
    return page == NONE
               ? 0
               : address_of(all, page) + take_slot(&all.pages[page], slot_count(size_class)) * slot_bytes(size_class);
  }
  uint length = (bytes + HEAP_PAGE_BYTES - 1) / HEAP_PAGE_BYTES, page = NONE;
#pragma nounroll
  for (uint round = 0; round < 3 && page == NONE; round++)
    page = take_pages(all, length, round == 0);
  if (page == NONE)
    return 0;
  all.pages[page].length = length;
  return address_of(all, page);
}

// Freeing what malloc did not give would corrupt the heap without a word, so it traps.
CALLED void __ockl_dm_dealloc(ulong address) {
  if (address == 0)
    return;
  Parts all = parts();
  ulong offset = address - (ulong)all.memory;
  if (offset >= (ulong)all.count * HEAP_PAGE_BYTES)
    __builtin_trap();
  uint page = offset / HEAP_PAGE_BYTES, within = offset % HEAP_PAGE_BYTES;
  global Page *own = &all.pages[page];
  uint tag = LOAD(&own->state) >> CLASS_SHIFT;
  if (tag) {
    uint slot = within / slot_bytes(tag - 1), bit = 1u << slot % WORD_BITS;
    if (within % slot_bytes(tag - 1) ||
        !(__atomic_fetch_and(&own->slots[slot / WORD_BITS], ~bit, __ATOMIC_RELEASE) & bit))
      __builtin_trap();
    leave_slab(all, page);
    return;
  }
  uint length = __atomic_exchange_n(&own->length, 0, __ATOMIC_RELAXED);
  if (within || length == 0)
    __builtin_trap();
  release_pages(all, page, length);
}
