// The operations that the device linker implements itself, and the grid's barrier from bitcode/grid.cl.
#pragma once

#include <hip/rosehip/traits.h>

extern "C" {
#define __ROSEHIP_PRIMITIVE __device__
#define __ROSEHIP_GLOBAL
#include <hip/api/primitives.h>

__device__ __attribute__((convergent)) void __rosehip_grid_barrier(void);
}
