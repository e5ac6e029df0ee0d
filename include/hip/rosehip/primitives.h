// The operations that the device linker implements in each kernel form. bitcode/primitives.h describes them,
// and bitcode/grid.cl has the grid's barrier.
#pragma once

#include <hip/rosehip/traits.h>

extern "C" {
__device__ __attribute__((const)) unsigned __rosehip_thread_index(unsigned axis);
__device__ __attribute__((const)) unsigned __rosehip_block_index(unsigned axis);
__device__ __attribute__((const)) unsigned __rosehip_block_size(unsigned axis);
__device__ __attribute__((const)) unsigned __rosehip_grid_size(unsigned axis);
__device__ __attribute__((const)) unsigned __rosehip_lane(void);
__device__ __attribute__((const)) int __rosehip_is_cooperative(void);

__device__ __attribute__((convergent)) void __rosehip_barrier(void);
__device__ __attribute__((convergent)) void __rosehip_grid_barrier(void);
__device__ __attribute__((convergent)) void __rosehip_warp_barrier(void);
__device__ __attribute__((convergent)) unsigned long __rosehip_ballot(int vote);
__device__ __attribute__((convergent)) unsigned __rosehip_shuffle(unsigned value, unsigned source);
}
