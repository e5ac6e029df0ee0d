// Events, and on Level Zero and CPUs memory and pools, that two processes share.
#include "parts/expect.h"
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/socket.h>
#include <sys/wait.h>

const size_t LARGE = 1 << 19;
// Connects the two processes.
int line;

template <class T> void tell(const T &value) { WANT(write(line, &value, sizeof value) == sizeof value); }
template <class T = int> T hear() {
  T value;
  WANT(recv(line, &value, sizeof value, MSG_WAITALL) == sizeof value);
  return value;
}

bool sharesMemory() { return runsInProcess() || runsOnLevelZero(); }

long openFiles() {
  using Files = std::filesystem::directory_iterator;
  return std::distance(Files("/proc/self/fd"), Files());
}

hipIpcMemHandle_t handleFor(void *pointer) {
  hipIpcMemHandle_t handle;
  HIP(hipIpcGetMemHandle(&handle, pointer));
  return handle;
}

int *opened(hipIpcMemHandle_t handle) {
  void *pointer;
  HIP(hipIpcOpenMemHandle(&pointer, handle, hipIpcMemLazyEnablePeerAccess));
  return static_cast<int *>(pointer);
}

// Waits for a record that the other process holds back until it is told to go on.
void awaitHeldRecord(hipEvent_t event) {
  hipStream_t stream = newStream();
  HIP(hipStreamWaitEvent(stream, event));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  WANT(hipEventQuery(event) == hipErrorNotReady && hipStreamQuery(stream) == hipErrorNotReady);
  tell(0);
  HIP(hipStreamSynchronize(stream));
  HIP(hipEventQuery(event));
}

void ownEvent() {
  hipEvent_t event, again;
  hipIpcEventHandle_t handle;
  FAILS(hipIpcGetEventHandle(&handle, newEvent()), hipErrorInvalidConfiguration);
  HIP(hipEventCreateWithFlags(&event, hipEventInterprocess | hipEventDisableTiming));
  // This record comes before the handle exists.
  Gate gate(nullptr);
  HIP(hipEventRecord(event));
  HIP(hipIpcGetEventHandle(&handle, event));
  FAILS(hipIpcOpenEventHandle(&again, handle), hipErrorInvalidContext);
  tell(handle);
  hear();
  gate.open();
  hear();
  awaitHeldRecord(event);
  for (int i = 0; i < 600; i++)
    HIP(hipEventRecord(event));
  HIP(hipEventSynchronize(event));
  HIP(hipDeviceSynchronize());
  HIP(hipEventDestroy(event));
  tell(0);
}

void borrowEvent() {
  hipEvent_t event;
  auto handle = hear<hipIpcEventHandle_t>();
  HIP(hipIpcOpenEventHandle(&event, handle));
  awaitHeldRecord(event);
  Gate gate(nullptr);
  HIP(hipEventRecord(event));
  tell(0);
  hear();
  gate.open();
  hear();
  HIP(hipEventQuery(event));
  HIP(hipDeviceSynchronize());
  FAILS(hipIpcOpenEventHandle(&event, handle), hipErrorInvalidHandle);
  FAILS(hipIpcOpenEventHandle(&event, {}), hipErrorInvalidValue);
}

void ownMemory() {
  int *first = zeroed(), *second = zeroed(), *large = poisoned<int>(LARGE), *pinned;
  append<<<1, 1>>>(second, 4);
  HIP(hipDeviceSynchronize());
  hipIpcMemHandle_t handle;
  HIP(hipHostMalloc(&pinned, 4));
  FAILS(hipIpcGetMemHandle(&handle, pinned), hipErrorInvalidValue);
  if (!sharesMemory()) {
    FAILS(hipIpcGetMemHandle(&handle, first), hipErrorNotSupported);
    return;
  }
  tell(handle = handleFor(first)), tell(handleFor(second)), tell(handleFor(large + 5));
  FAILS(hipIpcOpenMemHandle((void **)&pinned, handle, hipIpcMemLazyEnablePeerAccess), hipErrorInvalidContext);
  FAILS(hipIpcCloseMemHandle(first), hipErrorInvalidValue);
  hear();
  WANT(take(first) == 1 && take(second) == 42);
  want_each(large, LARGE, [](int i) { return i < 5 ? int(0xA5A5A5A5) : 7; });
  HIP(hipFree(first));
  tell(0);
}

void borrowMemory() {
  auto one = hear<hipIpcMemHandle_t>(), two = hear<hipIpcMemHandle_t>(), three = hear<hipIpcMemHandle_t>();
  // A driver has files open while it gets a kernel ready, which may be after the launch has returned.
  append<<<1, 1>>>(zeroed(), 0);
  HIP(hipDeviceSynchronize());
  long files = openFiles();
  int *first = opened(one), *second = opened(two), *large = opened(three);
  WANT(opened(two) == second);
  append<<<1, 1>>>(first, 1);
  HIP(hipIpcCloseMemHandle(first));
  HIP(hipIpcCloseMemHandle(second));
  append<<<1, 1>>>(second, 2);
  HIP(hipMemsetD32(large, 7, LARGE - 5));
  FAILS(hipMemsetD32(second, 0, 2), hipErrorInvalidValue);
  FAILS(hipFree(second), hipErrorInvalidValue);
  HIP(hipIpcCloseMemHandle(second));
  FAILS(hipIpcCloseMemHandle(second), hipErrorInvalidValue);
  HIP(hipDeviceReset());
  WANT(openFiles() == files);
  tell(0);
  hear();
  FAILS(hipIpcOpenMemHandle((void **)&first, one, hipIpcMemLazyEnablePeerAccess), hipErrorInvalidHandle);
}

const auto BY_FILE = hipMemHandleTypePosixFileDescriptor;

hipMemPool_t newPool(hipMemAllocationHandleType handles) {
  hipMemPoolProps properties = {hipMemAllocationTypePinned, handles, {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool;
  HIP(hipMemPoolCreate(&pool, &properties));
  return pool;
}

void ownPool() {
  hipMemPool_t pool = newPool(BY_FILE), other = newPool(BY_FILE);
  int file, handles, *value, *stranger;
  FAILS(hipMemPoolExportToShareableHandle(&file, newPool(hipMemHandleTypeNone), BY_FILE, 0), hipErrorInvalidValue);
  HIP(hipDeviceGetAttribute(&handles, hipDeviceAttributeMemoryPoolSupportedHandleTypes, 0));
  WANT(handles == (sharesMemory() ? BY_FILE : 0));
  if (!sharesMemory()) {
    FAILS(hipMemPoolExportToShareableHandle(&file, pool, BY_FILE, 0), hipErrorNotSupported);
    return;
  }
  HIP(hipMemPoolExportToShareableHandle(&file, pool, BY_FILE, 0));
  HIP(hipMallocAsync(&value, 4, pool, nullptr));
  HIP(hipMallocAsync(&stranger, 4, other, nullptr));
  HIP(hipMemsetD32Async(value, 3, 1, nullptr));
  HIP(hipDeviceSynchronize());
  hipMemPoolPtrExportData data[2];
  FAILS(hipMemPoolExportPointer(data, zeroed()), hipErrorInvalidValue);
  HIP(hipMemPoolExportPointer(&data[0], value));
  HIP(hipMemPoolExportPointer(&data[1], stranger));
  tell(file), tell(data[0]), tell(data[1]);
  hear();
  WANT(take(value) == 345);
}

void borrowPool() {
  auto path = "/proc/" + std::to_string(getppid()) + "/fd/" + std::to_string(hear());
  auto data = hear<hipMemPoolPtrExportData>(), stranger = hear<hipMemPoolPtrExportData>();
  hipMemPool_t pool;
  FAILS(hipMemPoolImportFromShareableHandle(&pool, (void *)long(line), BY_FILE, 0), hipErrorInvalidValue);
  HIP(hipMemPoolImportFromShareableHandle(&pool, (void *)long(open(path.c_str(), O_RDONLY)), BY_FILE, 0));
  void *value;
  FAILS(hipMallocFromPoolAsync(&value, 4, pool, nullptr), hipErrorInvalidValue);
  FAILS(hipMemPoolImportPointer(&value, pool, &stranger), hipErrorInvalidValue);
  HIP(hipMemPoolImportPointer(&value, pool, &data));
  // The memory stays for work that comes before its free.
  Gate gate(nullptr);
  append<<<1, 1>>>(static_cast<int *>(value), 4);
  HIP(hipFreeAsync(value, nullptr));
  HIP(hipMemPoolImportPointer(&value, pool, &data));
  append<<<1, 1>>>(static_cast<int *>(value), 5);
  gate.open();
  HIP(hipFree(value));
  FAILS(hipFree(value), hipErrorInvalidValue);
  HIP(hipMemPoolDestroy(pool));
  tell(0);
}

__global__ void count(int *counters) { counters[blockIdx.x * blockDim.x + threadIdx.x]++; }

// A CPU's memory moves to other pages when it is first shared, which must lose nothing that is being written.
void sharingLosesNoWrites() {
  const int rounds = 100;
  int *counters = poisoned<int>(LARGE), *done = zeroed();
  HIP(hipMemset(counters, 0, LARGE * sizeof(int)));
  hipStream_t waiter = newStream();
  HIP(hipStreamWaitValue32(waiter, done, 1, hipStreamWaitValueEq, ~0u));
  std::atomic<bool> hasBegun{false};
  std::thread writer([&] {
    for (int i = 0; i < rounds; i++, hasBegun = true)
      count<<<LARGE / 256, 256>>>(counters);
    HIP(hipStreamSynchronize(nullptr));
    // The wait above cannot end unless this is let through.
    HIP(hipMemsetD32(done, 1, 1));
    for (int i = 0; i < rounds; i++)
      count<<<LARGE / 256, 256>>>(counters);
  });
  while (!hasBegun)
    std::this_thread::yield();
  handleFor(counters);
  writer.join();
  want_each(counters, LARGE, [](int) { return 2 * rounds; });
}

// Once it is freed, the allocator may give the same pages to anything.
void freedMemoryIsPrivateAgain() {
  auto sharedMappings = [] {
    std::ifstream maps("/proc/self/maps");
    int found = 0;
    for (std::string line; getline(maps, line);)
      found += line.find("memfd:rosehip") != line.npos;
    return found;
  };
  int *memory = poisoned<int>(3 << 20), before = sharedMappings();
  handleFor(memory);
  WANT(sharedMappings() == before + 1);
  HIP(hipFree(memory));
  WANT(sharedMappings() == before);
}

int main() {
  int ends[2], status;
  WANT(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  bool isOwner = fork();
  line = ends[isOwner];
  close(ends[!isOwner]);
  if (isOwner) {
    ownEvent();
    ownMemory();
    ownPool();
    WANT(wait(&status) > 0 && status == 0);
    if (runsInProcess())
      sharingLosesNoWrites(), freedMemoryIsPrivateAgain();
  } else {
    borrowEvent();
    if (sharesMemory())
      borrowMemory(), borrowPool();
  }
}
