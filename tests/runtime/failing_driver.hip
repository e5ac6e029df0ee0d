// The n-th call to the driver fails, for every n. The program gets an error or the right result, and nothing leaks.
// BEFORE: c++ -std=c++17 -shared -fPIC -idirafter {deps}/pocl/env/include {dir}/parts/failing_layer.cpp -o layer.so
// BEFORE: {hipcc} --genco {dir}/parts/module.hip -o module.co
// BUILD: svm
// DEVICE: intel-cpu
// ENV: OPENCL_LAYERS={work}/layer.so ROSEHIP_OPENCL_MEMORY=svm
// BUILD: usm
// DEVICE: intel-cpu
// ENV: OPENCL_LAYERS={work}/layer.so ROSEHIP_OPENCL_MEMORY=usm
// BUILD: level0
// DEVICE: level0
#include "parts/faults.h"
#include "parts/shell.h"
#include <dlfcn.h>
#include <sys/wait.h>

#define TRY(call)                                                                                                      \
  if (hipError_t error = (call))                                                                                       \
  return error

Faults *faults;

// A failure must come as an error, or else do no harm.
struct Program {
  hipModule_t module = nullptr;
  hipEvent_t start = nullptr, stop = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  int results[8] = {}, calls = 0;

  hipError_t run() {
    hipStream_t stream, other;
    hipFunction_t scale;
    int *out, four = 4;
    char input = 5;
    void *factor, *arguments[] = {&input, &out};
    float milliseconds;
    TRY(hipModuleLoad(&module, "../module.co"));
    TRY(hipModuleGetFunction(&scale, module, "scale"));
    TRY(hipModuleGetGlobal(&factor, nullptr, module, "factor"));
    TRY(hipStreamCreate(&stream));
    TRY(hipStreamCreate(&other));
    TRY(hipEventCreate(&start));
    TRY(hipEventCreate(&stop));
    TRY(hipMalloc(&out, 16 << 20));
    TRY(hipEventRecord(start, stream));
    TRY(hipMemcpyAsync(factor, &four, 4, hipMemcpyHostToDevice, stream));
    TRY(hipMemsetAsync(out, 0, sizeof results, stream));
    TRY(hipEventRecord(stop, stream));
    TRY(hipStreamWaitEvent(other, stop));
    TRY(hipStreamBeginCapture(other, hipStreamCaptureModeGlobal));
    TRY(hipModuleLaunchKernel(scale, 1, 1, 1, 7, 1, 1, 0, other, arguments, nullptr));
    TRY(hipLaunchHostFunc(other, [](void *calls) { ++*static_cast<int *>(calls); }, &calls));
    TRY(hipStreamEndCapture(other, &graph));
    TRY(hipGraphInstantiateWithFlags(&executable, graph, 0));
    TRY(hipGraphLaunch(executable, other));
    TRY(hipMemcpyAsync(results, out, sizeof results, hipMemcpyDeviceToHost, other));
    TRY(hipEventSynchronize(stop));
    TRY(hipEventElapsedTime(&milliseconds, start, stop));
    TRY(hipFreeAsync(out, other));
    TRY(hipStreamDestroy(other));
    WANT(results[0] == 120 && results[6] == 120 && results[7] == 0 && calls == 1 && milliseconds >= 0);
    return hipSuccess;
  }

  ~Program() {
    HIP(hipDeviceReset());
    WANT(!executable || hipGraphExecDestroy(executable) == hipSuccess);
    WANT(!graph || hipGraphDestroy(graph) == hipSuccess);
    for (hipEvent_t event : {start, stop})
      WANT(!event || hipEventDestroy(event) == hipSuccess);
    WANT(!module || hipModuleUnload(module) == hipSuccess);
  }
};

// Says whether there was an n-th call.
bool failsOneCall(long n, hipError_t &result) {
  Program program;
  faults->countdown = n;
  result = program.run();
  return faults->countdown.exchange(0) <= 0;
}

// The runtime starts once, so each of those calls needs a process of its own.
void starting() {
  const int FINISHED = 9;
  int n = 0, status = 0;
  while (status == 0) {
    n++;
    if (fork() == 0) {
      void *memory;
      faults->countdown = n;
      hipError_t first = hipMalloc(&memory, 4);
      bool finished = faults->countdown.exchange(0) > 0;
      WANT(first == hipErrorNoDevice || hipMalloc(&memory, 4) == hipSuccess);
      _exit(finished ? FINISHED : 0);
    }
    WANT(wait(&status) > 0);
  }
  printf("%d calls to start\n", n - 1);
  WANT(WIFEXITED(status) && WEXITSTATUS(status) == FINISHED && n > 10);
}

void running() {
  size_t before, after, total;
  hipError_t result;
  HIP(Program().run());
  HIP(hipMemGetInfo(&before, &total));
  long objects = faults->objects, n = 1, errors = 0;
  for (; failsOneCall(n, result); n++) {
    errors += result != hipSuccess;
    HIP(hipMemGetInfo(&after, &total));
    // A stream's thread finishes a little after its stream, and a leak makes the test run out of time.
    while (faults->objects != objects)
      std::this_thread::yield();
    WANT(after == before);
  }
  printf("%ld calls to run, of which %ld gave errors\n", n - 1, errors);
  WANT(result == hipSuccess && errors > n / 2);
}

// Drivers search their allocations for each copy, so many of the program's must be few of the driver's.
void aCrowdCostsFewCalls() {
  const long MANY = 1'000'000;
  faults->countdown = MANY;
  for (int i = 0; i < 20'000; i++) {
    void *memory;
    HIP(hipMalloc(&memory, 64));
  }
  WANT(MANY - faults->countdown.exchange(0) < 20);
}

// The runtime stays clear of the faults of Intel's GPU drivers. The Level Zero test driver ends the process at those.
void keepsOrderOnIntelGpus() {
  static int registered;
  (void)hipGetLastError();
  int *value = zeroed();
  hipStream_t stream = newStream();
  HIP(hipHostRegister(&registered, sizeof registered, 0));
  Gate gate(stream);
  append<<<1, 1, 0, stream>>>(value, 1);
  HIP(hipMemcpyAsync(&registered, value, sizeof registered, hipMemcpyDeviceToHost, stream));
  append<<<1, 1, 0, stream>>>(value, 2);
  HIP(hipMemcpyAsync(value, &registered, sizeof registered, hipMemcpyHostToDevice, stream));
  gate.open();
  HIP(hipStreamSynchronize(stream));
  WANT(fetch(value, 1)[0] == 1);
  if (const char *memory = getenv("ROSEHIP_OPENCL_MEMORY")) {
    bool asIntelGpu = !strcmp(memory, "usm");
    WANT(!faults->gatedLaunches == asIntelGpu && !faults->eagerCopies == asIntelGpu);
  }

  // Each wide pattern is an object of the driver's until the runtime lets it go.
  long objects = faults->objects;
  for (int i = 0; i < 10; i++)
    HIP(hipMemsetD32Async(value, 0x01020304, 1, stream));
  HIP(hipStreamSynchronize(stream));
  WANT(faults->objects <= objects);
}

void memoryAndBuildsRunOut() {
  int *kept = poisoned<int>(100), *refused;
  faults->refusesMemory = true;
  FAILS(hipMalloc(&refused, 32 << 20), hipErrorOutOfMemory);
  FAILS(hipMallocAsync(&refused, 32 << 20, nullptr), hipErrorOutOfMemory);
  faults->refusesMemory = false;
  want_each(kept, 100, [](int) { return 0xA5A5A5A5; });
  faults->refusesBuilds = true;
  WANT(Program().run() == hipErrorInvalidKernelFile);
}

int main() {
  enterOwnFolder();
  WANT(freopen("log", "w", stderr) && setvbuf(stdout, nullptr, _IONBF, 0) == 0);
  void *driver = dlopen(getenv("OPENCL_LAYERS") ?: getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW);
  WANT(faults = static_cast<Faults *>(dlsym(driver, "faults")));
  starting();
  running();
  aCrowdCostsFewCalls();
  keepsOrderOnIntelGpus();
  memoryAndBuildsRunOut();
  output = contents("log");
  WANT(said("a test's own log") && !said("panicked"));
}
