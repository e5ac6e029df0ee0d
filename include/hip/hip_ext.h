// A launch that records events before and after the kernel.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus
// The default for `Kernel` lets the arguments choose among a template's instances.
template <typename... _Arguments, typename _Kernel = void (*)(_Arguments...)>
inline void hipExtLaunchKernelGGL(_Kernel kernel, const dim3 &grid, const dim3 &block, uint32_t sharedBytes,
                                  hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  _Arguments... arguments) {
  auto timed = [&](void **addresses) {
    return hipExtLaunchKernel((const void *)kernel, grid, block, addresses, sharedBytes, stream, start, stop, flags);
  };
  (void)decltype(__rosehip::launchOf(kernel))::with(timed, arguments...);
}
#endif
