// A program that may use one processor gets one worker, however many threads the driver has.
// DEVICE: pocl
#include "../cases/check.h"
#include <sched.h>

// Each worker has shared memory at an address of its own. The kernel lasts for many of the system's time slices.
__global__ void locate(uintptr_t *places, unsigned rounds) {
  __shared__ volatile unsigned cell;
  cell = 0;
  for (unsigned round = 0; round < rounds; round++)
    cell = cell * 3 + round;
  places[blockIdx.x] = reinterpret_cast<uintptr_t>(&cell);
}

int main() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  WANT(sched_setaffinity(0, sizeof one, &one) == 0);

  constexpr int blocks = 256;
  uintptr_t *places = poisoned<uintptr_t>(blocks);
  locate<<<blocks, 1>>>(places, 1 << 20);
  uintptr_t first = fetch(places, 1)[0];
  want_each(places, blocks, [&](int) { return first; });
}
