// Allocation, copies and fills of every shape, symbols, pools and virtual memory.
// The second build takes the paths that a GPU's driver takes.
// BUILD: direct
// BUILD: svm
// ENV: ROSEHIP_OPENCL_MEMORY=svm ROSEHIP_TEST_DRIVER=old
#include "parts/expect.h"
#include <algorithm>
#include <numeric>

__device__ int table[4] = {1, 2, 3, 4};
__managed__ int shared = 7;

__global__ void count(int *out) {
  static int launches = 10;
  *out = ++launches + table[3] + shared++;
}

std::vector<int> iota(size_t n) {
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void allocations() {
  std::vector<std::pair<char *, size_t>> all(3000);
  for (size_t i = 0; i < all.size(); i++) {
    all[i].second = i % 100 ? 1 + i : 100 * i + 1;
    HIP(hipMalloc(&all[i].first, all[i].second));
    WANT(uintptr_t(all[i].first) % 256 == 0);
  }
  std::sort(all.begin(), all.end());
  for (size_t i = 1; i < all.size(); i++)
    WANT(all[i - 1].first + all[i - 1].second <= all[i].first);
  auto [start, size] = all[5];
  void *base;
  size_t length, before, after;
  HIP(hipMemGetAddressRange(&base, &length, start + size - 1));
  WANT(base == start && length == size);
  FAILS(hipMemset(start, 0, size + 1), hipErrorInvalidValue);
  FAILS(hipFree(start + 1), hipErrorInvalidValue);
  HIP(hipMemGetInfo(&before, &length));
  for (auto [pointer, _] : all)
    HIP(hipFree(pointer));
  HIP(hipMemGetInfo(&after, &length));
  WANT(after - before > 4'000'000);
  FAILS(hipFree(start), hipErrorInvalidValue);
  FAILS(hipMemcpy(&length, start, 1, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  FAILS(hipMalloc(&base, size_t(1) << 60), hipErrorOutOfMemory);
  FAILS(hipMallocManaged(&base, 0), hipErrorInvalidValue);
  HIP(hipMalloc(&base, 0));
  WANT(!base);
}

void hostMemory(bool inProcess) {
  int *pinned, *managed, own[2] = {4, 0};
  HIP(hipHostMalloc(&pinned, 8));
  HIP(hipMallocManaged(&managed, 3 * 4096));
  for (size_t size : {1, 1, 5000, 300'000}) {
    void *first, *second;
    HIP(hipHostMalloc(&first, size));
    HIP(hipMallocManaged(&second, size));
    WANT(uintptr_t(first) % 4096 == 0 && uintptr_t(second) % 4096 == 0);
  }
  HIP(hipHostRegister(own, sizeof own, 0));
  FAILS(hipHostRegister(own + 1, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  HIP(hipMemsetD32(pinned, 2, 2));
  HIP(hipMemsetD32(own + 1, 9, 1));
  WANT(pinned[1] == 2 && own[1] == 9);
  *managed = 3;
  append<<<1, 1>>>(pinned, 1);
  append<<<1, 1>>>(managed, 1);
  void *mapped;
  if (inProcess) {
    HIP(hipHostGetDevicePointer(&mapped, own, 0));
    append<<<1, 1>>>(static_cast<int *>(mapped), 1);
  } else
    FAILS(hipHostGetDevicePointer(&mapped, own, 0), hipErrorNotSupported);
  HIP(hipHostUnregister(own));
  WANT(*pinned == 21 && *managed == 31 && own[0] == (inProcess ? 41 : 4));

  auto type = [](void *pointer) {
    hipPointerAttribute_t attributes;
    HIP(hipPointerGetAttributes(&attributes, pointer));
    return attributes.type;
  };
  WANT(type(pinned + 1) == hipMemoryTypeHost && type(managed) == hipMemoryTypeManaged);
  WANT(type(own) == hipMemoryTypeUnregistered && type(zeroed()) == hipMemoryTypeDevice);
  auto preferred = [&](size_t size) {
    int location;
    HIP(hipMemRangeGetAttribute(&location, 4, hipMemRangeAttributePreferredLocation, managed, size));
    return location;
  };
  HIP(hipMemAdvise(managed, 8192, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
  WANT(preferred(8192) == hipCpuDeviceId && preferred(8193) == hipInvalidDeviceId);
  int users[2];
  HIP(hipMemAdvise(managed, 4, hipMemAdviseSetAccessedBy, hipCpuDeviceId));
  HIP(hipMemAdvise(managed, 4, hipMemAdviseSetAccessedBy, 0));
  HIP(hipMemRangeGetAttribute(users, sizeof users, hipMemRangeAttributeAccessedBy, managed, 4));
  WANT(users[0] == 0 && users[1] == hipCpuDeviceId);
  FAILS(hipMemAdvise(zeroed(), 4, hipMemAdviseSetReadMostly, 0), hipErrorInvalidValue);
  HIP(hipHostFree(pinned));
  HIP(hipFree(managed));
}

void pageableCopiesTakeTheOldBytes() {
  hipStream_t stream = newStream();
  int *device = poisoned<int>(100);
  HIP(hipDeviceSynchronize());
  auto host = iota(100);
  Gate gate(stream);
  HIP(hipMemcpyAsync(device, host.data(), 400, hipMemcpyHostToDevice, stream));
  std::fill(host.begin(), host.end(), -1);
  gate.open();
  HIP(hipMemcpyAsync(host.data(), device, 400, hipMemcpyDefault, stream));
  WANT(host == iota(100));
  HIP(hipMemsetD16Async(device + 1, 0x1234, 2, stream));
  HIP(hipStreamDestroy(stream));
  want_each(device, 100, [](int i) { return i == 1 ? 0x12341234 : i; });
}

void boxes() {
  const size_t W = 5, H = 4, D = 3;
  auto host = iota(W * H * D);
  hipPitchedPtr pitched;
  HIP(hipMalloc3D(&pitched, make_hipExtent(4 * W, H, D)));
  hipMemcpy3DParms copy = {};
  copy.srcPtr = make_hipPitchedPtr(host.data(), 4 * W, W, H);
  copy.dstPtr = pitched;
  copy.extent = make_hipExtent(4 * W, H, D);
  copy.kind = hipMemcpyDefault;
  HIP(hipMemcpy3D(&copy));
  HIP(hipMemset3D(pitched, 0, make_hipExtent(4, 2, 2)));

  hipArray_t array;
  hipChannelFormatDesc channels = hipCreateChannelDesc<int>();
  HIP(hipMalloc3DArray(&array, &channels, make_hipExtent(W, H, D), 0));
  copy = {.srcPtr = pitched, .dstArray = array, .extent = make_hipExtent(W, H, D), .kind = hipMemcpyDeviceToDevice};
  HIP(hipMemcpy3D(&copy));
  int part[2][2][2];
  copy = {.srcArray = array, .srcPos = make_hipPos(0, 1, 1), .dstPtr = make_hipPitchedPtr(part, 8, 2, 2)};
  copy.extent = make_hipExtent(2, 2, 2);
  copy.kind = hipMemcpyDeviceToHost;
  HIP(hipMemcpy3D(&copy));
  WANT(!memcmp(part, std::vector<int>{0, 26, 30, 31, 45, 46, 50, 51}.data(), sizeof part));
  copy.srcPos.z = 2;
  FAILS(hipMemcpy3D(&copy), hipErrorInvalidValue);
  hipMemoryType type;
  HIP(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, array));
  WANT(type == hipMemoryTypeArray);
  HIP(hipFreeArray(array));

  HIP(hipMallocArray(&array, &channels, W, H));
  HIP(hipMemcpy2DToArray(array, 0, 0, pitched.ptr, pitched.pitch, 4 * W, H, hipMemcpyDeviceToDevice));
  HIP(hipMemcpyFromArray(part, array, 4 * 3, 0, 4 * 8, hipMemcpyDeviceToHost));
  WANT(!memcmp(part, std::vector<int>{3, 4, 0, 6, 7, 8, 9, 10}.data(), sizeof part));
  FAILS(hipMemcpy2D(part, 4, pitched.ptr, pitched.pitch, 8, 2, hipMemcpyDeviceToHost), hipErrorInvalidPitchValue);
}

void aMipmapIsFreedOnce() {
  hipMipmappedArray_t mipmap;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  HIP(hipMallocMipmappedArray(&mipmap, &format, {4, 4, 0}, 2, 0));
  HIP(hipFreeMipmappedArray(mipmap));
  FAILS(hipFreeMipmappedArray(mipmap), hipErrorContextIsDestroyed);
}

void reusedHostMemoryIsClear() {
  for (int round = 0; round < 2; round++) {
    int *pinned, *managed;
    HIP(hipHostMalloc(&pinned, 64));
    HIP(hipMallocManaged(&managed, 64));
    WANT(pinned[15] == 0 && managed[15] == 0);
    pinned[15] = managed[15] = 7;
    HIP(hipHostFree(pinned));
    HIP(hipFree(managed));
  }
}

void synchronousMemory() {
  int *from = zeroed(), *to = zeroed(), yes = 1;
  HIP(hipPointerSetAttribute(&yes, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, to));
  for (bool fills : {false, true}) {
    Gate gate(nullptr);
    std::thread opener([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      gate.open();
    });
    HIP(fills ? hipMemset(to, 0, sizeof *to) : hipMemcpy(to, from, sizeof *to, hipMemcpyDeviceToDevice));
    WANT(gate.isOpen);
    opener.join();
  }
}

void pools() {
  // The types of handle matter only to an export.
  hipMemPoolProps properties = {hipMemAllocationTypePinned, hipMemHandleTypeWin32, {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool;
  HIP(hipMemPoolCreate(&pool, &properties));
  auto figure = [&](hipMemPoolAttr attribute) {
    uint64_t value;
    HIP(hipMemPoolGetAttribute(pool, attribute, &value));
    return value;
  };
  uint64_t threshold = 1024;
  HIP(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold));
  hipStream_t busy = newStream(), other = newStream();
  int *first, *elsewhere, *again;
  Gate gate(busy);
  HIP(hipMallocAsync(&first, 1024, pool, busy));
  HIP(hipMemsetD32Async(first, 5, 1, busy));
  HIP(hipFreeAsync(first, busy));
  HIP(hipMallocAsync(&elsewhere, 1024, pool, other));
  HIP(hipMallocAsync(&again, 1024, pool, busy));
  WANT(elsewhere != first && again == first && figure(hipMemPoolAttrUsedMemCurrent) == 2048);
  append<<<1, 1, 0, busy>>>(again, 6);
  gate.open();
  WANT(take(again) == 56);
  HIP(hipFreeAsync(again, busy));
  HIP(hipFreeAsync(elsewhere, other));
  HIP(hipDeviceSynchronize());
  WANT(figure(hipMemPoolAttrReservedMemCurrent) == 1024 && figure(hipMemPoolAttrUsedMemHigh) == 2048);
  HIP(hipMemPoolTrimTo(pool, 0));
  WANT(figure(hipMemPoolAttrReservedMemCurrent) == 0);
  HIP(hipMemPoolDestroy(pool));
}

void aPoolFollowsEvents() {
  hipMemPoolProps properties = {hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}};
  hipMemPool_t pool;
  HIP(hipMemPoolCreate(&pool, &properties));
  hipStream_t busy = newStream(), other = newStream();
  hipEvent_t before = newEvent(), after = newEvent();
  auto allocate = [&](hipStream_t stream, int followsEvents) {
    int *memory;
    HIP(hipMemPoolSetAttribute(pool, hipMemPoolReuseFollowEventDependencies, &followsEvents));
    HIP(hipMallocAsync(&memory, 4, pool, stream));
    return memory;
  };
  int *first = allocate(busy, 1);
  Gate gate(busy);
  HIP(hipEventRecord(before, busy));
  HIP(hipMemsetD32Async(first, 5, 1, busy));
  HIP(hipFreeAsync(first, busy));
  HIP(hipEventRecord(after, busy));
  HIP(hipStreamWaitEvent(other, before));
  WANT(allocate(other, 1) != first);
  HIP(hipStreamWaitEvent(other, after));
  WANT(allocate(other, 0) != first && allocate(other, 1) == first);
  HIP(hipMemsetD32Async(first, 6, 1, other));
  gate.open();
  WANT(take(first) == 6);
}

void virtualMemory(bool inProcess) {
  hipMemAllocationProp properties = {
      hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, {hipMemLocationTypeDevice, 0}};
  size_t page;
  int offered;
  HIP(hipDeviceGetAttribute(&offered, hipDeviceAttributeVirtualMemoryManagementSupported, 0));
  WANT(offered == (inProcess || (runsOnLevelZero() && !getenv("ROSEHIP_TEST_DRIVER"))));
  if (!offered) {
    FAILS(hipMemGetAllocationGranularity(&page, &properties, {}), hipErrorNotSupported);
    return;
  }
  HIP(hipMemGetAllocationGranularity(&page, &properties, hipMemAllocationGranularityMinimum));
  hipMemGenericAllocationHandle_t memory, imported;
  int descriptor;
  HIP(hipMemCreate(&memory, page, &properties, 0));
  if (inProcess) {
    HIP(hipMemExportToShareableHandle(&descriptor, memory, hipMemHandleTypePosixFileDescriptor, 0));
    HIP(hipMemImportFromShareableHandle(&imported, (void *)intptr_t(descriptor), hipMemHandleTypePosixFileDescriptor));
    close(descriptor);
  } else {
    FAILS(hipMemExportToShareableHandle(&descriptor, imported = memory, hipMemHandleTypePosixFileDescriptor, 0),
          hipErrorNotSupported);
  }
  hipMemGenericAllocationHandle_t closed;
  if (inProcess)
    FAILS(hipMemImportFromShareableHandle(&closed, (void *)1'000'000, hipMemHandleTypePosixFileDescriptor),
          hipErrorInvalidValue);
  int *range;
  FAILS(hipMemAddressReserve((void **)&range, page - 1, 0, nullptr, 0), hipErrorOutOfMemory);
  HIP(hipMemAddressReserve((void **)&range, 2 * page, 1 << 20, nullptr, 0));
  WANT(uintptr_t(range) % (1 << 20) == 0);
  HIP(hipMemMap(range, page, 0, memory, 0));
  HIP(hipMemMap(range + page / 4, page, 0, imported, 0));
  HIP(hipMemRelease(memory));
  FAILS(hipMemset(range, 0, 4), hipErrorInvalidValue);
  hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
  HIP(hipMemSetAccess(range, 2 * page, &access, 1));
  HIP(hipMemsetD32(range, 8, page / 2));
  append<<<1, 1>>>(range + page / 4, 9);
  WANT(take(range) == 89);
  FAILS(hipMemAddressFree(range, 2 * page), hipErrorInvalidValue);
  HIP(hipMemUnmap(range, 2 * page));
  HIP(hipMemAddressFree(range, 2 * page));
}

void symbolsAndReset() {
  int *out = zeroed(), value = 100;
  HIP(hipMemcpyToSymbol(table, &value, 4, 12));
  FAILS(hipMemcpyToSymbol(table, &value, 4, 13), hipErrorInvalidValue);
  FAILS(hipMemcpyToSymbol(value, &value, 4), hipErrorInvalidSymbol);
  count<<<1, 1>>>(out);
  count<<<1, 1>>>(out);
  WANT(take(out) == 12 + 100 + 8 && shared == 9);
  HIP(hipDeviceReset());
  FAILS(hipFree(out), hipErrorInvalidValue);
  shared = 0;
  count<<<1, 1>>>(out = zeroed());
  WANT(take(out) == 11 + 4);
}

int main() {
  bool inProcess = runsInProcess();
  allocations();
  hostMemory(inProcess);
  pageableCopiesTakeTheOldBytes();
  boxes();
  aMipmapIsFreedOnce();
  reusedHostMemoryIsClear();
  synchronousMemory();
  pools();
  aPoolFollowsEvents();
  virtualMemory(inProcess);
  symbolsAndReset();
}
