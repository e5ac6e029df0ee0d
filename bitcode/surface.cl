// Finds the bytes that a surface read or write touches.

#include "texture_modes.h"

// The values of hipSurfaceBoundaryMode, less the trap, which the header raises so that other kernels need no report.
enum { BOUNDARY_CLAMP = 2 };

static long clamp_between(long i, long highest) { return i > highest ? highest : i < 0 ? 0 : i; }

// The address of `bytes` bytes, of which `x` is the first in its row, or zero if they are not all in the image.
ulong __rosehip_surface_address(const void *handle, int x, int y, int z, int bytes, int boundary) {
  global const Texture *surface = (global const Texture *)handle;
  global const Level *level = surface->levels;
  Modes modes = unpack_modes(surface->modes);
  long last_x = (long)level->extent[0] * modes.channels * modes.channel_bytes - bytes;
  long column = clamp_between(x, last_x), row = clamp_between(y, level->extent[1] - 1);
  long slice = clamp_between(z, level->extent[2] - 1);
  if (last_x < 0 || (boundary != BOUNDARY_CLAMP && (column != x || row != y || slice != z)))
    return 0;
  return level->data + column + row * level->row_bytes + slice * level->slice_bytes;
}
