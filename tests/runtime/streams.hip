// Errors, launches, streams, events and callbacks.
// STDOUT: the kernel was still running at exit
// STDERR: value == 1
#include "parts/expect.h"
#include <cassert>
#include <hip/hip_ext.h>
#include <optional>

struct Large {
  int values[900];
};

// The arguments are too large to pass by value, and the shared memory makes the stream's scratch memory grow.
__global__ void __launch_bounds__(128) describe(int *out, Large large) {
  extern __shared__ int words[];
  words[threadIdx.x] = large.values[899];
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(out, words[blockDim.x - 1] * blockDim.x);
}

__global__ void insist(int value) {
  assert(value == 1);
  printf("the kernel was still running at exit\n");
}

void errorsStayUntilRead() {
  WANT(hipSetDevice(99) == hipErrorInvalidDevice);
  HIP(hipSetDevice(0));
  std::thread([] { HIP(hipPeekAtLastError()); }).join();
  WANT(hipPeekAtLastError() == hipErrorInvalidDevice && hipGetLastError() == hipErrorInvalidDevice);
  HIP(hipGetLastError());
  WANT(hipSetDevice(99) == hipErrorInvalidDevice && hipSetDevice(0) == hipSuccess &&
       hipExtGetLastError() == hipSuccess);
  WANT(!strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady"));
  hipStream_t stale = newStream();
  HIP(hipStreamDestroy(stale));
  FAILS(hipStreamSynchronize(stale), hipErrorContextIsDestroyed);
}

void launches() {
  int *out = zeroed();
  Large large = {};
  auto failure = [&](dim3 grid, dim3 block, size_t sharedBytes) {
    describe<<<grid, block, sharedBytes>>>(out, large);
    return hipGetLastError();
  };
  WANT(failure(0, 1, 4) == hipErrorInvalidConfiguration && failure(1, 1025, 4) == hipErrorInvalidConfiguration);
  WANT(failure(1, 129, 1024) == hipErrorLaunchFailure && failure(1, 1, 65537) == hipErrorInvalidValue);
  // Each thread has its own configuration.
  auto launchMany = [=](int threads) mutable {
    for (int i = 1; i <= 100; i++) {
      large.values[899] = i;
      describe<<<3, threads, 600 * i>>>(out, large);
    }
  };
  std::thread other(launchMany, 32);
  launchMany(7);
  other.join();
  WANT(take(out) == 5050 * 3 * (32 + 7));

  void (*pointer)(int *, int) = append;
  pointer<<<1, 1>>>(out, (append<<<1, 1>>>(out, 1), 2));
  hipEvent_t start = newEvent(), stop = newEvent();
  hipExtLaunchKernelGGL(append, 1, 1, 0, nullptr, start, stop, 0, out, 3.0);
  HIP(hipEventSynchronize(stop));
  WANT(take(out) == 123);
}

void theNullStreamOrdersBlockingStreams() {
  int *value = zeroed(), *other = zeroed();
  hipStream_t blocking = newStream(hipStreamDefault), independent = newStream();
  Gate gate(blocking);
  append<<<1, 1, 0, blocking>>>(value, 1);
  append<<<1, 1>>>(value, 2);
  append<<<1, 1, 0, hipStreamPerThread>>>(value, 3);
  append<<<1, 1, 0, hipStreamLegacy>>>(value, 4);
  append<<<1, 1, 0, independent>>>(other, 5);
  HIP(hipStreamSynchronize(independent));
  WANT(hipStreamQuery(nullptr) == hipErrorNotReady && hipStreamQuery(hipStreamPerThread) == hipErrorNotReady);
  HIP(hipGetLastError());
  gate.open();
  while (hipStreamQuery(nullptr) == hipErrorNotReady)
    std::this_thread::yield();
  WANT(take(value) == 1234 && take(other) == 5);
}

// The drivers have not always finished with a stream's work when the work that waited for it is over.
void whatWasWaitedForIsComplete() {
  int *value = zeroed();
  hipStream_t first = newStream(), second = newStream();
  hipEvent_t event = newEvent();
  for (int i = 0; i < 200; i++) {
    append<<<1, 1, 0, first>>>(value, 0);
    HIP(hipEventRecord(event, first));
    HIP(hipStreamWaitEvent(second, event));
    HIP(hipStreamSynchronize(second));
    HIP(hipStreamQuery(first));
  }
}

// While this thread's copy is on the null stream, another makes the null stream wait for work that is held back.
void aCopyCompletesOnlyWhatItFollowed() {
  int *value = zeroed(), seen;
  hipStream_t blocking = newStream(hipStreamDefault);
  std::optional<Gate> first(std::in_place, nullptr), second;
  std::thread other([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    second.emplace(blocking);
    append<<<1, 1>>>(value, 1);
    first->open();
  });
  std::thread copier([&] { HIP(hipMemcpy(&seen, value, 4, hipMemcpyDeviceToHost)); });
  other.join();
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  WANT(hipStreamQuery(blocking) == hipErrorNotReady);
  second->open();
  copier.join();
  WANT(take(value) == 1);
  HIP(hipStreamDestroy(blocking));
}

// Queries must not bring on the wait that keeps the host from running far ahead.
void queriesDoNotShortenTheBacklog() {
  hipStream_t stream = newStream();
  hipEvent_t event = newEvent();
  Gate gate(stream);
  for (int i = 0; i < 1100; i++) {
    HIP(hipEventRecord(event, stream));
    WANT(i >= 20 || hipStreamQuery(stream) == hipErrorNotReady);
  }
  gate.open();
  HIP(hipStreamDestroy(stream));
}

void perThreadStreamsAreApart() {
  int *value = zeroed(), seen = 0, digit = 6;
  Gate gate(hipStreamPerThread);
  append<<<1, 1, 0, hipStreamPerThread>>>(value, 7);
  std::thread([&] {
    void *arguments[] = {&value, &digit};
    HIP(hipLaunchKernel_spt((void *)append, 1, 1, arguments, 0, nullptr));
    HIP(hipMemcpy_spt(&seen, value, 4, hipMemcpyDeviceToHost));
  }).join();
  gate.open();
  WANT(seen == 6 && take(value) == 67);
}

void eventsAndCallbacks() {
  int *value = zeroed(), *pinned;
  HIP(hipHostMalloc(&pinned, 4));
  hipStream_t first = newStream(), second = newStream();
  hipEvent_t start = newEvent(), stop = newEvent();
  float milliseconds = -1;
  FAILS(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  HIP(hipEventRecord(start, first));
  Gate gate(first);
  append<<<1, 1, 0, first>>>(value, 1);
  HIP(hipEventRecord(stop, first));
  HIP(hipStreamWaitEvent(second, stop));
  HIP(hipMemcpyAsync(pinned, value, 4, hipMemcpyDefault, second));
  HIP(hipStreamAddCallback(second, [](hipStream_t, hipError_t, void *data) { *(int *)data += 1; }, pinned, 0));
  // On a device that is lent pinned memory, this launch waits for the gate.
  std::thread launcher([&] { append<<<1, 1, 0, second>>>(pinned, 3); });
  WANT(hipEventQuery(stop) == hipErrorNotReady && hipEventElapsedTime(&milliseconds, start, stop) == hipErrorNotReady);
  HIP(hipEventSynchronize(start));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  gate.open();
  launcher.join();
  HIP(hipStreamSynchronize(second));
  HIP(hipEventElapsedTime(&milliseconds, start, stop));
  WANT(*pinned == 23 && milliseconds >= 19 && milliseconds < 120'000);

  HIP(hipStreamWaitValue32(first, value, 5, hipStreamWaitValueEq));
  append<<<1, 1, 0, first>>>(value, 6);
  HIP(hipStreamWriteValue32(second, value, 5, 0));
  WANT(take(value) == 56);
}

// The host gets far enough ahead for the stream to make it wait, and to release staged bytes on the way.
void aLongBacklogKeepsItsOrder() {
  const int n = 12'000;
  int *values = poisoned<int>(n);
  for (int i = 0; i < n; i++)
    HIP(hipMemcpyAsync(values + i, &i, 4, hipMemcpyHostToDevice));
  want_each(values, n, [](int i) { return i; });
}

int main() {
  errorsStayUntilRead();
  launches();
  theNullStreamOrdersBlockingStreams();
  whatWasWaitedForIsComplete();
  aCopyCompletesOnlyWhatItFollowed();
  queriesDoNotShortenTheBacklog();
  perThreadStreamsAreApart();
  eventsAndCallbacks();
  aLongBacklogKeepsItsOrder();
  insist<<<1, 1>>>(0);
  FAILS(hipDeviceSynchronize(), hipErrorAssert);
  HIP(hipDeviceSynchronize());
  insist<<<1, 1>>>(1);
}
