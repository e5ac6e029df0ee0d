// A wait that could never end returns an error that names the cause, and the work keeps its memory.
// BEFORE: {hipcc} -shared -fPIC {dir}/parts/eager_library.hip -o library.so
// FLAGS: -rdynamic
// STDERR: the process that recorded the event ended before its work did
// STDERR: still waits for something that the ending program has not provided
// STDOUT: the destructor ended the first wait, and saw 7
// STDOUT: the last destructor ran
// EXIT: 3
// TIMEOUT: 60
#include "parts/expect.h"
#include <dlfcn.h>
#include <sys/wait.h>

// The killed process is not reaped, as it would not be by a program that is busy waiting for its event.
void theRecorderIsKilled() {
  int line[2];
  WANT(pipe(line) == 0);
  hipIpcEventHandle_t handle;
  hipEvent_t event;
  pid_t recorder = fork();
  if (recorder == 0) {
    HIP(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
    HIP(hipIpcGetEventHandle(&handle, event));
    Gate gate(nullptr);
    HIP(hipEventRecord(event));
    WANT(write(line[1], &handle, sizeof handle) == sizeof handle);
    pause();
  }
  WANT(read(line[0], &handle, sizeof handle) == sizeof handle);
  HIP(hipIpcOpenEventHandle(&event, handle));
  hipStream_t stream = newStream();
  HIP(hipStreamWaitEvent(stream, event));
  WANT(hipEventQuery(event) == hipErrorNotReady);
  WANT(kill(recorder, SIGKILL) == 0);
  FAILS(hipEventSynchronize(event), hipErrorLaunchFailure);
  FAILS(hipEventQuery(event), hipErrorLaunchFailure);
  FAILS(hipStreamSynchronize(stream), hipErrorLaunchFailure);
  HIP(hipEventRecord(event));
  HIP(hipEventSynchronize(event));
}

int *value;

extern "C" hipError_t runAndWait() {
  append<<<1, 1>>>(value, 5);
  hipError_t waited = hipDeviceSynchronize();
  if (waited != hipSuccess)
    FAILS(hipFree(value), waited);
  return waited;
}

void aConstructorWaitsForANewKernel() {
  value = zeroed();
  void *library = dlopen("./library.so", RTLD_NOW);
  WANT(library);
  hipError_t waited = *static_cast<hipError_t *>(dlsym(library, "inConstructor"));
  WANT(waited == hipSuccess || waited == hipErrorLaunchTimeOut);
  WANT(take(value) == 5);
  // The kernel has now run, so every driver can run it again.
  WANT(dlclose(library) == 0);
  value = zeroed();
  library = dlopen("./library.so", RTLD_NOW);
  HIP(*static_cast<hipError_t *>(dlsym(library, "inConstructor")));
  WANT(take(value) == 5);
}

// It is destroyed after the drivers, while work still waits.
struct Early {
  int *memory = nullptr;
  ~Early() {
    FAILS(hipFree(memory), hipErrorLaunchTimeOut);
    puts("the last destructor ran");
  }
} early;

// Its stream waits until it is destroyed, which is after the runtime has given up once.
struct Worker {
  hipStream_t stream = newStream();
  int *flag, *result = zeroed();
  Worker() {
    HIP(hipHostMalloc(&flag, 4));
    HIP(hipStreamWaitValue32(stream, flag, 1, hipStreamWaitValueEq));
    HIP(hipMemsetD32Async(result, 7, 1, stream));
  }
  ~Worker() {
    *static_cast<volatile int *>(flag) = 1;
    HIP(hipStreamSynchronize(stream));
    printf("the destructor ended the first wait, and saw %d\n", take(result));
    leaveWaiting();
  }
  void leaveWaiting();
};

__global__ void spin(volatile int *flag) {
  while (*flag == 0) {
  }
}

void Worker::leaveWaiting() {
  spin<<<1, 1>>>(early.memory);
  HIP(hipGetLastError());
}

int main() {
  theRecorderIsKilled();
  aConstructorWaitsForANewKernel();
  HIP(hipMemsetD32(early.memory = zeroed(), 1, 1));
  spin<<<1, 1>>>(early.memory);
  HIP(hipMemsetD32(early.memory, 0, 1));
  HIP(hipDeviceSynchronize());
  static Worker worker;
  return 3;
}
