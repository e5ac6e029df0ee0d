// An event takes its time when the stream reaches it, with no further call from the host.
#include "../cases/check.h"
#include <chrono>
#include <thread>

__global__ void work(unsigned *out) {
  for (int i = 0; i < 1000; i++)
    out[threadIdx.x] = out[threadIdx.x] * 3 + i;
}

int main() {
  unsigned *out = poisoned<unsigned>(64);
  hipEvent_t event;
  HIP(hipEventCreate(&event));
  for (bool is_busy : {false, true}) {
    if (is_busy)
      work<<<1, 64>>>(out);
    HIP(hipEventRecord(event));
    // A query does not flush, so this ends only if the event was already on its way.
    while (hipEventQuery(event) == hipErrorNotReady)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    HIP(hipEventQuery(event));
  }
}
