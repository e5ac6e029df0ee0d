// How a test steers the OpenCL layer of failing_layer.cpp, which exports one of these as `faults`.
#pragma once
#include <atomic>

struct Faults {
  // The call that takes this to zero fails.
  std::atomic<long> countdown;
  // Queues, programs, kernels and events that have not been released.
  std::atomic<long> objects;
  std::atomic<bool> refusesBuilds, refusesMemory;
};
