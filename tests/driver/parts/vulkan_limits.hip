// What a program gets at the limits of a Vulkan driver. The argument names an item.
#include "../../cases/check.h"
#include <string>
#include <sys/mman.h>

__global__ void mark(unsigned char *marks) {
  marks[blockIdx.x + gridDim.x * (blockIdx.y + size_t(gridDim.y) * blockIdx.z)] += threadIdx.x == 0;
}

// It draws a ticket for its block, since it may wait.
__global__ void chain(volatile unsigned *turn) {
  while (*turn != blockIdx.x) {
  }
  *turn = blockIdx.x + 1;
}

__global__ void deep(int *out) { out[threadIdx.z] = threadIdx.z; }

// A driver need take only 65,535 groups on an axis, and groups only 64 deep.
void grids() {
  const unsigned count = 2 * 65535 + 7;
  auto *marks = poisoned<unsigned char>(2 * count);
  for (dim3 grid : {dim3(count, 2), dim3(2, count), dim3(1, 2, count)})
    mark<<<grid, 1>>>(marks);
  want_each(marks, 2 * count, [](int) { return 0xA5 + 3; });
  auto *turn = poisoned<unsigned>(1);
  HIP(hipMemset(turn, 0, sizeof *turn));
  chain<<<count, 1>>>(turn);
  want_each(turn, 1, [](int) { return count; });
  int *out = poisoned<int>(128);
  deep<<<1, dim3(1, 1, 128)>>>(out);
  want_each(out, 128, [](int i) { return i; });
}

void allocations() {
  void *memory;
  WANT(hipMalloc(&memory, size_t(3) << 30) == hipErrorOutOfMemory);
  WANT(hipHostMalloc(&memory, size_t(3) << 30) == hipErrorOutOfMemory);
  std::vector<void *> all;
  while (all.size() < 5000 && hipMalloc(&memory, 260 << 10) == hipSuccess)
    all.push_back(memory);
  WANT(all.size() > 3000 && all.size() < 4096 && hipGetLastError() == hipErrorOutOfMemory);
  HIP(hipMemset(all.back(), 1, 260 << 10));
  for (void *each : all)
    HIP(hipFree(each));
  HIP(hipMalloc(&memory, 260 << 10));
}

struct Node {
  Node *next;
  int value;
};

// It reverses the list, so that the host can follow the pointers that it has stored.
__global__ void reverse(Node *node, Node **last, uintptr_t *number) {
  *number = uintptr_t(node);
  Node *before = nullptr;
  for (int sum = 0; node;) {
    Node *next = node->next;
    node->value = sum += node->value;
    node->next = before, before = node, node = next;
  }
  *last = before;
}

// A list runs through all three kinds of memory.
void pointers() {
  Node *pinned, *managed, *device = poisoned<Node>(1), **last;
  uintptr_t *number;
  HIP(hipHostMalloc(&pinned, sizeof(Node)));
  HIP(hipMallocManaged(&managed, 1 << 20));
  HIP(hipHostMalloc(&last, sizeof *last));
  HIP(hipMallocManaged(&number, sizeof *number));
  Node middle = {managed + 100, 2};
  *pinned = {device, 1}, managed[100] = {nullptr, 3};
  HIP(hipMemcpy(device, &middle, sizeof middle, hipMemcpyDefault));
  reverse<<<1, 1>>>(pinned, last, number);
  middle = fetch(device, 1)[0];
  WANT(*number == uintptr_t(pinned) && *last == managed + 100 && (*last)->value == 6 && (*last)->next == device);
  WANT(middle.value == 3 && middle.next == pinned && pinned->next == nullptr);
  // The host cannot have memory of its own at a device pointer.
  void *page = reinterpret_cast<void *>(uintptr_t(device) & ~uintptr_t(4095));
  WANT(mmap(page, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED);
}

void apart() {
  int *pinned, *managed, *out = poisoned<int>(4);
  WANT(hipMallocManaged(&managed, 16) == hipErrorNotSupported && hipGetLastError() == hipErrorNotSupported);
  HIP(hipHostMalloc(&pinned, 16));
  deep<<<1, dim3(1, 1, 4)>>>(out);
  HIP(hipMemcpyAsync(pinned, out, 16, hipMemcpyDeviceToHost));
  HIP(hipDeviceSynchronize());
  WANT(pinned[3] == 3);
  deep<<<1, 1>>>(pinned);
  WANT(hipGetLastError() == hipErrorNotSupported && hipDeviceSynchronize() == hipErrorNotSupported);
}

void lost() {
  int *out = poisoned<int>(1), result;
  hipStream_t other;
  hipEvent_t event;
  HIP(hipStreamCreate(&other));
  HIP(hipEventCreate(&event));
  HIP(hipDeviceSynchronize());
  deep<<<1, 1>>>(out);
  HIP(hipEventRecord(event));
  HIP(hipStreamWaitEvent(other, event));
  WANT(hipEventSynchronize(event) == hipErrorLaunchFailure && hipEventQuery(event) == hipErrorLaunchFailure);
  WANT(hipStreamSynchronize(other) == hipErrorLaunchFailure);
  WANT(hipMemcpy(&result, out, sizeof result, hipMemcpyDeviceToHost) == hipErrorLaunchFailure);
}

void devices() {
  int count, *pinned, *first = poisoned<int>(8);
  HIP(hipGetDeviceCount(&count));
  WANT(count == 2);
  HIP(hipHostMalloc(&pinned, 32));
  deep<<<1, dim3(1, 1, 8)>>>(first);
  HIP(hipSetDevice(1));
  int *second = poisoned<int>(8);
  HIP(hipMemcpy(second, first, 32, hipMemcpyDefault));
  HIP(hipMemcpyAsync(pinned, second, 32, hipMemcpyDefault));
  HIP(hipDeviceSynchronize());
  WANT(pinned[7] == 7);
  deep<<<1, 1>>>(pinned);
  WANT(hipGetLastError() == hipErrorNotSupported && hipDeviceSynchronize() == hipErrorNotSupported);
}

int main(int, char **arguments) {
  std::pair<std::string, void (*)()> items[] = {{"grids", grids},       {"allocations", allocations},
                                                {"pointers", pointers}, {"apart", apart},
                                                {"lost", lost},         {"devices", devices}};
  for (auto [name, item] : items)
    if (name == arguments[1])
      return item(), 0;
  return 2;
}
