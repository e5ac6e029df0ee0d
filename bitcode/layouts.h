// Generated from hiprt by `ROSEHIP_UPDATE=1 cargo test -p rosehip-runtime`.
// clang-format off

#pragma once

typedef uint uint32_t;
typedef ulong uint64_t;

#define FAULT_TRAP 1

#define FAULT_ASSERT 2

#define STDOUT 1

#define STDERR 2

// Eight bytes: an integer extended with zeros, a pointer, a `double`, or a null pointer given for `%s`.
#define ITEM_WORD 0

// Text with no terminator.
#define ITEM_STRING 1

// Eight bytes, of which the low four are a `float`, so that printing one does not need `double`.
#define ITEM_FLOAT 2

// As the limit on a text's length, it says that the pointer is not for `%s`.
#define NOT_TEXT (-2147483647 - 1)

#define MODE_CHANNELS 0

#define MODE_CHANNEL_BYTES 3

#define MODE_KIND 6

#define MODE_READS_NORMALIZED 8

#define MODE_NORMALIZED_COORDINATES 9

#define MODE_SRGB 10

#define MODE_FILTER 11

#define MODE_ADDRESS 12

// Hardware keeps eight bits of a position between texels.
#define WEIGHT_STEPS 256

#define KIND_SIGNED 0

#define KIND_UNSIGNED 1

#define KIND_FLOAT 2

#define ADDRESS_WRAP 0

#define ADDRESS_CLAMP 1

#define ADDRESS_MIRROR 2

#define ADDRESS_BORDER 3

#define FILTER_POINT 0

#define FILTER_LINEAR 1

#define HEAP_PAGE_BYTES 4096

// How many sizes of small block there are.
#define HEAP_CLASSES 14

// A heap is no smaller, whatever its limit. That gives each class a page.
#define LEAST_HEAP_BYTES 65536

typedef struct Report {
  // The bytes of records written after this header, never above `capacity`.
  uint32_t used;
  // The room for records, set by the host.
  uint32_t capacity;
  // How many records did not fit.
  uint32_t lost;
  // Records are aligned to 8 bytes.
  uint32_t unused;
} Report;

// How one launch ended. It is zero unless a thread trapped, and the host may read it while later launches run.
typedef struct Verdict {
  // The greatest of the faults below that any thread had.
  uint32_t fault;
  // So many bytes of records hold all that those threads printed.
  uint32_t used;
} Verdict;

// One call of `printf`. Its first item is the format, and the others are the arguments.
typedef struct Record {
  // The size of the record, with this header and all its items.
  uint32_t bytes;
  // [`STDOUT`] or [`STDERR`].
  uint32_t stream;
} Record;

typedef struct Item {
  uint32_t kind;
  // The size before padding.
  uint32_t bytes;
} Item;

// One mipmap level. The slices of a layered image are its layers, and a cube has six.
typedef struct Level {
  uint64_t data;
  uint64_t row_bytes;
  uint64_t slice_bytes;
  // Each is at least 1.
  uint32_t extent[3];
  uint32_t unused;
} Level;

// A surface uses only the format and the first level.
typedef struct Texture {
  // All that decides which way a fetch takes, in the fields that the `MODE_` constants place.
  uint32_t modes;
  float border[4];
  uint32_t level_filter;
  float level_bias;
  float lowest_level;
  float highest_level;
  uint32_t level_count;
  // The first level's extent and its reciprocal, for the coordinates of a driver's sampler.
  float size[3];
  float texel_size[3];
  struct Level levels[0];
} Texture;

// The runtime sets `bytes`, and zeroes all the rest of the heap.
typedef struct Heap {
  // The size of the whole heap.
  uint64_t bytes;
  // For each power of two, the page at which to start a search for a run at least that long.
  uint32_t first_runs[31];
  // For each class, the word of its map at which to start a search for a slab with room.
  uint32_t first_roomy[HEAP_CLASSES];
  // For each class, how many threads have found no room just now.
  uint32_t seekers[HEAP_CLASSES];
  // No slab has been beyond so many words of a map.
  uint32_t slab_words;
} Heap;
