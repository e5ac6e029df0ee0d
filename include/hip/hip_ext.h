// A launch that records events before and after the kernel.
#pragma once

#include <hip/hip_runtime.h>

#ifdef __cplusplus
namespace __rosehip {
// The runtime copies bytes, so each argument must first become the type that the kernel declares.
template <typename... _Parameters> struct TimedLaunch {
  static void run(void (*kernel)(_Parameters...), dim3 grid, dim3 block, size_t sharedBytes, hipStream_t stream,
                  hipEvent_t start, hipEvent_t stop, int flags, _Parameters... arguments) {
    void *addresses[] = {const_cast<void *>(static_cast<const void *>(__builtin_addressof(arguments)))..., nullptr};
    (void)hipExtLaunchKernel(reinterpret_cast<const void *>(kernel), grid, block, addresses, sharedBytes, stream, start,
                             stop, flags);
  }
};

template <typename... _Parameters> TimedLaunch<_Parameters...> timedLaunchOf(void (*)(_Parameters...));
} // namespace __rosehip

// The default for `Kernel` lets the arguments choose among a template's instances.
template <typename... _Arguments, typename _Kernel = void (*)(_Arguments...)>
inline void hipExtLaunchKernelGGL(_Kernel kernel, const dim3 &grid, const dim3 &block, uint32_t sharedBytes,
                                  hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  _Arguments... arguments) {
  using Launch = decltype(__rosehip::timedLaunchOf(kernel));
  Launch::run(kernel, grid, block, sharedBytes, stream, start, stop, flags, arguments...);
}
#endif
