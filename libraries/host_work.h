// Runs a library's work on the host, in a stream's order. That suits a CPU device, whose memory is the host's.
#pragma once

#include <functional>
#include <hip/hip_runtime_api.h>

// The device's kernels run in this process.
inline hipError_t device_is_host(bool &is_host) {
  int device, is_direct = 0;
  hipError_t error = hipGetDevice(&device);
  if (error == hipSuccess)
    error = hipDeviceGetAttribute(&is_direct, hipDeviceAttributeDirectManagedMemAccessFromHost, device);
  is_host = is_direct;
  return error;
}

// Under a capture the graph owns the work, which it may run many times.
inline hipError_t run_on_host(hipStream_t stream, std::function<void()> action) {
  using Work = std::function<void()>;
  hipStreamCaptureStatus status;
  hipGraph_t graph;
  if (hipError_t error = hipStreamGetCaptureInfo_v2(stream, &status, nullptr, &graph, nullptr, nullptr))
    return error;
  Work *work = new Work(std::move(action));
  static constexpr hipHostFn_t run = [](void *work) { (*static_cast<Work *>(work))(); };
  static constexpr hipHostFn_t destroy = [](void *work) { delete static_cast<Work *>(work); };
  if (status != hipStreamCaptureStatusActive) {
    hipError_t error = hipLaunchHostFunc(stream, [](void *work) { run(work), destroy(work); }, work);
    if (error != hipSuccess)
      destroy(work);
    return error;
  }
  hipUserObject_t owner;
  hipError_t error = hipUserObjectCreate(&owner, work, destroy, 1, hipUserObjectNoDestructorSync);
  if (error == hipSuccess)
    error = hipGraphRetainUserObject(graph, owner, 1, hipGraphUserObjectMove);
  return error == hipSuccess ? hipLaunchHostFunc(stream, run, work) : error;
}
