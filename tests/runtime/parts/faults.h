// How a test steers the OpenCL layer of failing_layer.cpp, or the Level Zero test driver. Each exports
// one of these as `faults`.
#pragma once
#include <atomic>

struct Faults {
  // The call that takes this to zero fails.
  std::atomic<long> countdown;
  // Queues, programs, kernels and events that have not been released.
  std::atomic<long> objects;
  std::atomic<bool> refusesBuilds, refusesMemory;
  // The layer alone counts what Intel's GPU driver gets wrong: launches while a user event is incomplete, and copies
  // with no wait list.
  std::atomic<long> gatedLaunches, eagerCopies;
};
