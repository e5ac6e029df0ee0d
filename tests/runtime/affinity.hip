// PoCL's threads each get a processor of those that the program may use. No other thread is bound.
// BUILD: bound -DBOUND=true
// DEVICE: pocl
// BUILD: left_to_the_user -DBOUND=false
// DEVICE: pocl
// ENV: POCL_AFFINITY=0
#include "../cases/check.h"
#include <filesystem>
#include <sched.h>
#include <thread>

cpu_set_t processors_of(pid_t thread) {
  cpu_set_t set{};
  sched_getaffinity(thread, sizeof set, &set);
  return set;
}

// The processors to which some thread is bound.
cpu_set_t taken() {
  cpu_set_t all{};
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task"))
    if (cpu_set_t own = processors_of(std::stoi(entry.path().filename())); CPU_COUNT(&own) == 1)
      CPU_OR(&all, &all, &own);
  return all;
}

__global__ void set(int *cell) { *cell = 1; }

int main() {
  cpu_set_t allowed = processors_of(0), in_callback{}, expected{};
  int *cell = poisoned<int>(1), units;
  set<<<1, 1>>>(cell);
  HIP(hipLaunchHostFunc(nullptr, [](void *out) { *static_cast<cpu_set_t *>(out) = processors_of(0); }, &in_callback));
  HIP(hipDeviceSynchronize());
  cpu_set_t own = processors_of(0);
  WANT(CPU_EQUAL(&own, &allowed) && CPU_EQUAL(&in_callback, &allowed));

  HIP(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  if ((BOUND && units == CPU_COUNT(&allowed)) || CPU_COUNT(&allowed) == 1)
    expected = allowed;
  // Nothing waits for the threads to bind themselves.
  for (int tries = 0; own = taken(), !CPU_EQUAL(&own, &expected); tries++) {
    WANT(tries < 1000);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}
