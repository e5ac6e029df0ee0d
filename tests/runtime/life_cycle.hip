// Calls before and after main, libraries that come and go, a forked child, and an exit with work in flight.
// BEFORE: {hipcc} -shared -fPIC {dir}/parts/library.hip -o library.so
// STDERR: HIP was started before this process was forked
// STDOUT: the destructor saw 123
// STDOUT: the last destructor freed everything
//
// Vulkan's validation layer crashes when a forked child exits.
// ENV: VK_LOADER_LAYERS_DISABLE=*validation
#include "parts/expect.h"
#include <dlfcn.h>
#include <sys/wait.h>

// It is made before the drivers are loaded, so it is destroyed after them. It can still free what it holds.
struct Early {
  int *value = nullptr;
  hipStream_t stream;
  hipEvent_t event;
  ~Early() {
    if (!value)
      return;
    append<<<1, 1>>>(value, 4);
    WANT(hipGetLastError() == hipErrorDeinitialized);
    FAILS(hipMemcpy(&event, value, 4, hipMemcpyDeviceToHost), hipErrorDeinitialized);
    HIP(hipStreamSynchronize(stream));
    HIP(hipEventDestroy(event));
    HIP(hipStreamDestroy(stream));
    HIP(hipFree(value));
    HIP(hipDeviceReset());
    puts("the last destructor freed everything");
  }
} early;

void librariesComeAndGo() {
  int *value = poisoned<int>(2);
  for (int round = 0; round < 3; round++) {
    HIP(hipMemset(value, 0, 8));
    void *library = dlopen("./library.so", RTLD_NOW);
    WANT(library);
    // Its kernels have not started when it is closed.
    Gate gate(nullptr);
    reinterpret_cast<void (*)(int *)>(dlsym(library, "visit"))(value);
    WANT(dlclose(library) == 0 && !dlopen("./library.so", RTLD_NOW | RTLD_NOLOAD));
    gate.open();
    WANT(fetch(value, 2) == std::vector<int>({45, 9}));
  }
}

// clang registers a file's kernels after its constructors have run, so this one can launch only the library's.
struct Starter {
  Starter() {
    HIP(hipMemsetD32(early.value = zeroed(), 1, 1));
    librariesComeAndGo();
  }
  ~Starter() {
    if (!early.value)
      return;
    append<<<1, 1>>>(early.value, 3);
    printf("the destructor saw %d\n", take(early.value));
  }
} starter;

void aForkedChildIsRefused() {
  int *value = zeroed(), status;
  Gate gate(hipStreamPerThread);
  append<<<1, 1, 0, hipStreamPerThread>>>(value, 8);
  fflush(stdout);
  if (fork() == 0) {
    FAILS(hipDeviceSynchronize(), hipErrorNotInitialized);
    FAILS(hipMalloc(&value, 4), hipErrorNotInitialized);
    early.value = nullptr;
    exit(0);
  }
  WANT(wait(&status) > 0 && status == 0);
  gate.open();
  WANT(take(value) == 8);
}

int main() {
  aForkedChildIsRefused();
  hipStream_t stream = early.stream = newStream();
  HIP(hipLaunchHostFunc(stream, [](void *) { usleep(50'000); }, nullptr));
  append<<<1, 1, 0, stream>>>(early.value, 2);
  HIP(hipEventRecord(early.event = newEvent(), stream));
}
