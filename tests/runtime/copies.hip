// Copies from and to pageable memory are whole and in order, whichever way a backend takes for their size.
#include "parts/expect.h"
#include <algorithm>
#include <random>

using Bytes = std::vector<unsigned char>;

__global__ void increment(unsigned char *bytes, size_t count) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    bytes[i]++;
}

// Each copy overwrites a part of the last, after a kernel has changed that.
void betweenKernels(std::initializer_list<size_t> sizes, size_t offsets, bool blocks) {
  const size_t room = std::max(sizes) + 8;
  std::minstd_rand random;
  hipStream_t stream = newStream(hipStreamDefault);
  auto *device = poisoned<unsigned char>(room);
  Bytes wanted(room, 0xA5);
  for (size_t size : sizes)
    for (size_t offset = 0; offset < offsets; offset++) {
      Bytes bytes(size);
      std::generate(bytes.begin(), bytes.end(), std::ref(random));
      HIP(blocks ? hipMemcpy(device + offset, bytes.data(), size, hipMemcpyHostToDevice)
                 : hipMemcpyAsync(device + offset, bytes.data(), size, hipMemcpyHostToDevice, stream));
      increment<<<8, 256, 0, stream>>>(device, room);
      std::copy(bytes.begin(), bytes.end(), &wanted[offset]);
      for (auto &byte : wanted)
        byte++;
      WANT(fetch(device, room) == wanted);
    }
  HIP(hipStreamDestroy(stream));
  HIP(hipFree(device));
}

// Nothing waits between these, so each ragged end needs its own place while it is under way.
void manyAtOnce() {
  std::minstd_rand random;
  Bytes wanted(3000);
  std::generate(wanted.begin(), wanted.end(), std::ref(random));
  hipStream_t stream = newStream(hipStreamDefault);
  auto *device = poisoned<unsigned char>(wanted.size());
  for (size_t done = 0, size; done < wanted.size(); done += size) {
    size = std::min<size_t>(1 + random() % 11, wanted.size() - done);
    Bytes piece(&wanted[done], &wanted[done] + size);
    HIP(hipMemcpyAsync(device + done, piece.data(), size, hipMemcpyHostToDevice, stream));
  }
  WANT(fetch(device, wanted.size()) == wanted);
}

// A graph's copy reads what the nodes before it have written.
void throughTheHost() {
  hipStream_t stream = newStream();
  int host = 0, *first = zeroed(), *second = zeroed();
  hipGraph_t graph;
  hipGraphExec_t ready;
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  append<<<1, 1, 0, stream>>>(first, 1);
  HIP(hipMemcpyAsync(&host, first, sizeof host, hipMemcpyDeviceToHost, stream));
  HIP(hipLaunchHostFunc(stream, [](void *number) { *static_cast<int *>(number) *= 2; }, &host));
  HIP(hipMemcpyAsync(second, &host, sizeof host, hipMemcpyHostToDevice, stream));
  append<<<1, 1, 0, stream>>>(second, 3);
  HIP(hipStreamEndCapture(stream, &graph));
  HIP(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  for (int wanted : {23, 223}) {
    HIP(hipGraphLaunch(ready, stream));
    WANT(take(second) == wanted);
  }
}

int main() {
  for (bool blocks : {false, true}) {
    betweenKernels({1, 2, 3, 4, 5, 7, 8, 65535, 65536, 65537}, 4, blocks);
    betweenKernels({(7 << 20) + 3}, 2, blocks);
  }
  manyAtOnce();
  throughTheHost();
}
