// Every wait that covers a fault returns it, and no other does. A launch that Rosehip refuses is such a fault.
// STDERR: `is_fine' failed
// STDERR: a grid must be a whole number of blocks
// STDOUT: before the fault
#include "parts/expect.h"
#include <cassert>
#include <hip/hip_ext.h>

__global__ void check(bool is_fine) {
  if (!is_fine)
    printf("before the fault\n");
  assert(is_fine);
}

struct Lane {
  hipStream_t stream;
  hipEvent_t event;
  explicit Lane(unsigned flags = hipStreamNonBlocking) {
    HIP(hipStreamCreateWithFlags(&stream, flags));
    HIP(hipEventCreate(&event));
  }
  ~Lane() {
    HIP(hipDeviceSynchronize());
    HIP(hipStreamDestroy(stream));
  }
  void passes() { check<<<1, 1, 0, stream>>>(true); }
  void fails() { check<<<1, 1, 0, stream>>>(false); }
  void record() { HIP(hipEventRecord(event, stream)); }
  void follow(Lane &other) { HIP(hipStreamWaitEvent(stream, other.event, 0)); }
  void tellsOnce(hipError_t error = hipErrorAssert) {
    FAILS(hipStreamSynchronize(stream), error);
    HIP(hipStreamSynchronize(stream));
  }
};

void anEventBeforeTheFaultIsClean() {
  Lane lane;
  lane.passes(), lane.record(), lane.fails();
  HIP(hipEventSynchronize(lane.event));
  lane.tellsOnce();
  HIP(hipEventSynchronize(lane.event));
}

void theStreamAndItsEventBothTell() {
  Lane lane;
  lane.fails(), lane.record(), lane.passes();
  lane.tellsOnce();
  FAILS(hipEventQuery(lane.event), hipErrorAssert);
  HIP(hipEventSynchronize(lane.event));

  lane.fails(), lane.record(), lane.passes();
  FAILS(hipEventSynchronize(lane.event), hipErrorAssert);
  lane.tellsOnce();
}

void workAfterTheTellingIsClean() {
  Lane lane;
  lane.fails(), lane.record();
  FAILS(hipEventSynchronize(lane.event), hipErrorAssert);
  lane.passes(), lane.record();
  HIP(hipEventSynchronize(lane.event));
  HIP(hipStreamSynchronize(lane.stream));
}

void aFaultFollowsWaitsBetweenStreams() {
  for (bool is_told_first : {false, true}) {
    Lane first, second, third, apart;
    first.passes(), first.record(), apart.follow(first);
    first.fails(), first.record();
    second.follow(first), second.record();
    third.follow(second);
    if (is_told_first)
      first.tellsOnce();
    third.tellsOnce();
    second.tellsOnce();
    HIP(hipStreamSynchronize(apart.stream));
    if (!is_told_first)
      first.passes(), first.tellsOnce();
  }
}

void andTheOrderOfTheNullStream() {
  Lane lane(hipStreamDefault);
  check<<<1, 1>>>(false);
  for (int round = 0; round < 100; round++)
    lane.passes(), check<<<1, 1>>>(true);
  lane.tellsOnce();
  FAILS(hipDeviceSynchronize(), hipErrorAssert);
}

// There are more launches than the stream has verdicts.
void aFaultOutlastsALongBacklog() {
  Lane lane;
  lane.passes(), lane.record(), lane.fails();
  for (int launch = 0; launch < 12000; launch++)
    lane.passes();
  HIP(hipEventSynchronize(lane.event));
  lane.tellsOnce();
}

void aRefusedLaunchFailsTheNextWait() {
  Lane lane, other;
  hipFunction_t function;
  HIP(hipGetFuncBySymbol(&function, (const void *)check));
  bool is_fine = true;
  void *arguments[] = {&is_fine};
  auto ragged = [&] {
    return hipExtModuleLaunchKernel(function, 3, 1, 1, 2, 1, 1, 0, lane.stream, arguments, nullptr);
  };
  FAILS(ragged(), hipErrorNotSupported);
  HIP(hipStreamSynchronize(other.stream));
  lane.tellsOnce(hipErrorNotSupported);

  hipGraph_t graph;
  HIP(hipStreamBeginCapture(lane.stream, hipStreamCaptureModeGlobal));
  FAILS(ragged(), hipErrorNotSupported);
  FAILS(hipStreamEndCapture(lane.stream, &graph), hipErrorStreamCaptureInvalidated);

  // AMD's platform refuses this one too, and only at the launch.
  FAILS(hipLaunchKernel((const void *)check, 1, 2048, arguments, 0, lane.stream), hipErrorInvalidConfiguration);
  HIP(hipStreamSynchronize(lane.stream));
}

int main() {
  anEventBeforeTheFaultIsClean();
  theStreamAndItsEventBothTell();
  workAfterTheTellingIsClean();
  aFaultFollowsWaitsBetweenStreams();
  andTheOrderOfTheNullStream();
  aFaultOutlastsALongBacklog();
  aRefusedLaunchFailsTheNextWait();
}
