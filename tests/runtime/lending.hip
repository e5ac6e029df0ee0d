// Where pinned memory must be lent to kernels, no write of the host's is lost, and what cannot be safe is refused.
// DEVICE: mali-g52
// STDERR: its stream has waited 5s for a callback or a value
// STDERR: cannot run await(int volatile*): it waits for a change to pinned or managed memory
#include "parts/expect.h"

template <class T> T *pinned(size_t count) {
  T *memory;
  HIP(hipHostMalloc(&memory, count * sizeof(T)));
  return memory;
}

// The layer makes the host fault on memory that is lent, and ends the process if it is given memory that is not.
void copies_neither_block_nor_lend() {
  int *from = pinned<int>(2048), *to = pinned<int>(1024), *device = poisoned<int>(1024);
  hipStream_t stream = newStream();
  Gate gate(stream);
  HIP(hipMemcpyAsync(device, from, 4096, hipMemcpyHostToDevice, stream));
  HIP(hipMemsetAsync(to, 0, 4096, stream));
  HIP(hipMemcpy2DAsync(to, 8, device, 4, 4, 512, hipMemcpyDeviceToHost, stream));
  for (int i = 0; i < 1024; i++)
    from[i] = i;
  gate.open();
  int writes = 0;
  for (; hipStreamQuery(stream) == hipErrorNotReady; writes++)
    ++*(volatile int *)(from + 1024);
  WANT(from[1024] == writes && to[2 * 511] == 511 && to[2 * 511 + 1] == 0);
}

struct Node {
  Node *next;
  int value;
};

__global__ void sum_list(Node *const *head, int *sum) {
  *sum = 0;
  for (Node *node = *head; node; node = node->next)
    *sum += node->value++;
}

__global__ void keep(Node **head, Node *node) { *head = node; }

// A kernel that was not told of an allocation finds it by the host's own mapping here, so each is also handed back
// changed.
void addresses_are_followed() {
  Node **head = poisoned<Node *>(1), *nodes[4];
  int *sum = poisoned<int>(1);
  for (int i = 0; i < 4; i++)
    *(nodes[i] = pinned<Node>(1)) = {nullptr, 1 << 4 * i};
  auto total = [&] { return sum_list<<<1, 1>>>(head, sum), fetch(sum, 1)[0]; };
  HIP(hipMemcpy(head, &nodes[0], sizeof(Node *), hipMemcpyHostToDevice));
  WANT(total() == 0x1);
  nodes[0]->next = nodes[1];
  WANT(total() == 0x12);
  keep<<<1, 1>>>(head, nodes[2]);
  WANT(total() == 0x100);
  // Only a callback writes this address, after the copy was asked for.
  static Node **staged = pinned<Node *>(1);
  HIP(hipLaunchHostFunc(nullptr, [](void *node) { usleep(50000), *staged = static_cast<Node *>(node); }, nodes[3]));
  HIP(hipMemcpyAsync(head, staged, sizeof(Node *), hipMemcpyHostToDevice, nullptr));
  sum_list<<<1, 1>>>(head, sum);
  // It was lent, so its launch has waited.
  WANT(nodes[3]->value == 0x1001);
}

void a_launch_waits_only_for_its_own_stream() {
  int *value = pinned<int>(1);
  hipStream_t held = newStream(), other = newStream();
  Gate gate(held);
  append<<<1, 1, 0, other>>>(value, 1);
  HIP(hipGetLastError());
  append<<<1, 1, 0, held>>>(value, 2);
  WANT(hipGetLastError() == hipErrorNotSupported);
  gate.open();
  FAILS(hipStreamSynchronize(held), hipErrorNotSupported);
  WANT(*value == 1);
}

__global__ void await(volatile int *flags) {
  flags[1] = 1;
  while (!flags[0]) {
  }
}

int main() {
  copies_neither_block_nor_lend();
  addresses_are_followed();
  a_launch_waits_only_for_its_own_stream();
  await<<<1, 1>>>(pinned<int>(2));
  WANT(hipGetLastError() == hipErrorNotSupported);
  FAILS(hipDeviceSynchronize(), hipErrorNotSupported);
}
