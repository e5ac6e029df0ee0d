#pragma once

#include "cuda_runtime.h"
#include <hip/hip_cooperative_groups.h>

#ifdef __HIP__
namespace cooperative_groups {

/* The members that bring the same label. */
template <class _Label> __ROSEHIP_DEVICE__ coalesced_group labeled_partition(const __lane_group &parent, _Label label) {
  return coalesced_group(parent.__among(__match_any(label)));
}

} // namespace cooperative_groups
#endif
