// Checks that the runtime's tests share.
#pragma once
#include "../../cases/check.h"
#include <atomic>
#include <thread>
#include <unistd.h>

// The call gives this error, which also becomes the thread's last error.
#define FAILS(call, error) WANT((call) == (error) && hipGetLastError() == (error))

// Runs on different devices share the working folder, so one that writes files moves into its own below it.
inline void enterOwnFolder() {
  char name[] = "run-XXXXXX";
  WANT(mkdtemp(name) && chdir(name) == 0);
}

// Whether kernels should reach all of this process's memory, as only a CPU's OpenCL driver lets them.
inline bool runsInProcess() {
  const char *device = getenv("ROSEHIP_TEST_DEVICE");
  return !getenv("ROSEHIP_OPENCL_MEMORY") && (!device || !strcmp(device, "pocl") || !strcmp(device, "intel-cpu"));
}

inline bool runsOnLevelZero() { return !strncmp(getenv("ROSEHIP_TEST_DEVICE"), "level0", 6); }

// Holds back a stream's later work until it is opened, so that a test can look at work that has not run.
struct Gate {
  std::atomic<bool> isOpen{false};
  explicit Gate(hipStream_t stream) {
    auto wait = [](void *gate) {
      while (!static_cast<Gate *>(gate)->isOpen)
        std::this_thread::yield();
    };
    HIP(hipLaunchHostFunc(stream, wait, this));
  }
  void open() { isOpen = true; }
};

// Appends a decimal digit, so that a value records the order in which launches ran.
__global__ void append(int *value, int digit) { *value = *value * 10 + digit; }

inline int *zeroed() {
  int *value = poisoned<int>(1);
  HIP(hipMemset(value, 0, sizeof(int)));
  HIP(hipStreamSynchronize(nullptr));
  return value;
}

// Reads a value and clears it.
inline int take(int *value) {
  HIP(hipDeviceSynchronize());
  int result = fetch(value, 1)[0];
  HIP(hipMemset(value, 0, sizeof(int)));
  HIP(hipDeviceSynchronize());
  return result;
}

inline hipStream_t newStream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  HIP(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t newEvent() {
  hipEvent_t event;
  HIP(hipEventCreate(&event));
  return event;
}
