// What a texture or surface handle points to. The runtime writes it into device memory.
#pragma once

// One mipmap level. Each extent is at least 1. The slices of a layered image are its layers, and a cube has six.
typedef struct {
  global const uchar *data;
  ulong row_bytes;
  ulong slice_bytes;
  uint extent[3];
  uint reserved;
} Level;

// The values of hipChannelFormatKind, hipTextureAddressMode and hipTextureFilterMode.
enum { KIND_SIGNED, KIND_UNSIGNED, KIND_FLOAT };
enum { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER };
enum { FILTER_POINT, FILTER_LINEAR };

// A surface uses only the format and the first level.
typedef struct {
  uint channels;
  uint channel_bytes;
  uint kind;
  uint reads_normalized;
  uint normalized_coordinates;
  uint srgb;
  uint filter;
  uint address[3];
  float border[4];
  uint level_filter;
  float level_bias;
  float lowest_level;
  float highest_level;
  uint level_count;
  uint reserved;
  Level levels[];
} Texture;

_Static_assert(sizeof(Texture) == 80 && sizeof(Level) == 40, "the runtime writes this layout");
