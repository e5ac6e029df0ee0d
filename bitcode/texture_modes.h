// The fields of a descriptor's `modes`.
#pragma once

#include "primitives.h"

typedef struct {
  uint channels, channel_bytes, kind, filter, address[3];
  bool reads_normalized, normalized_coordinates, srgb;
} Modes;

static inline __attribute__((always_inline)) Modes unpack_modes(uint bits) {
  uint address = bits >> MODE_ADDRESS;
  return (Modes){
      .channels = bits >> MODE_CHANNELS & 7,
      .channel_bytes = bits >> MODE_CHANNEL_BYTES & 7,
      .kind = bits >> MODE_KIND & 3,
      .filter = bits >> MODE_FILTER & 1,
      .address = {address & 3, address >> 2 & 3, address >> 4 & 3},
      .reads_normalized = bits >> MODE_READS_NORMALIZED & 1,
      .normalized_coordinates = bits >> MODE_NORMALIZED_COORDINATES & 1,
      .srgb = bits >> MODE_SRGB & 1,
  };
}
