// A graph that allocates, fills and frees 16 MiB 40 times in a row needs far less than 40 times 16 MiB.
#include "check.h"
size_t available() {
  size_t free, total;
  HIP(hipMemGetInfo(&free, &total));
  return free;
}
__global__ void tally(int *total, const char *bytes) { *total += bytes[(16 << 20) - 1]; }
int main() {
  hipStream_t s;
  hipGraph_t g;
  hipGraphExec_t e;
  HIP(hipStreamCreate(&s));
  int *total = poisoned<int>(1);
  HIP(hipMemset(total, 0, sizeof *total));
  size_t before = available();
  HIP(hipStreamBeginCapture(s, hipStreamCaptureModeGlobal));
  for (int i = 0; i < 40; i++) {
    void *p;
    HIP(hipMallocAsync(&p, 16 << 20, s));
    HIP(hipMemsetAsync(p, i, 16 << 20, s));
    tally<<<1, 1, 0, s>>>(total, static_cast<char *>(p));
    HIP(hipFreeAsync(p, s));
  }
  HIP(hipStreamEndCapture(s, &g));
  HIP(hipGraphInstantiate(&e, g, nullptr, nullptr, 0));
  HIP(hipGraphLaunch(e, s));
  HIP(hipStreamSynchronize(s));
  WANT(before - available() < 40 << 20);
  want_each(total, 1, [](int) { return 39 * 20; });

  // A node takes only what its ancestors have freed.
  HIP(hipGraphCreate(&g, 0));
  hipMemAllocNodeParams wanted{};
  wanted.poolProps.allocType = hipMemAllocationTypePinned, wanted.poolProps.location.type = hipMemLocationTypeDevice;
  wanted.bytesize = 1 << 20;
  hipGraphNode_t first, frees, node;
  HIP(hipGraphAddMemAllocNode(&first, g, nullptr, 0, &wanted));
  void *freed = wanted.dptr;
  HIP(hipGraphAddMemFreeNode(&frees, g, &first, 1, freed));
  HIP(hipGraphAddMemAllocNode(&node, g, &first, 1, &wanted));
  WANT(wanted.dptr != freed);
  HIP(hipGraphAddMemAllocNode(&node, g, &frees, 1, &wanted));
  WANT(wanted.dptr == freed);
  HIP(hipGraphAddMemAllocNode(&node, g, &frees, 1, &wanted));
  WANT(wanted.dptr != freed);
}
