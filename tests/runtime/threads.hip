// 32 threads mix streams, events, graphs and allocations, while another waits for a stream that is held back.
// With a number of seconds as its argument, it goes on for that long, and checks that memory stays flat.
#include "parts/shell.h"
#include <random>

constexpr int THREADS = 32, ROUNDS = 24, MOST = 3000;

__global__ void add(int *values, int count, int amount) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    values[i] += amount;
}

struct Round {
  std::minstd_rand &random;
  hipStream_t stream = newStream();
  int *values = nullptr, count = 1 + random() % MOST, expected = 0;

  void addOn(hipStream_t where, int repeats = 1) {
    int amount = random() % 100;
    add<<<2, 64, 0, where>>>(values, count, amount);
    expected += repeats * amount;
  }

  void detour() {
    hipEvent_t event = newEvent();
    HIP(hipEventRecord(event, stream));
    HIP(hipStreamWaitEvent(hipStreamPerThread, event));
    addOn(hipStreamPerThread);
    HIP(hipEventRecord(event, hipStreamPerThread));
    HIP(hipStreamWaitEvent(stream, event));
    HIP(hipEventDestroy(event));
  }

  void replay() {
    hipGraph_t graph;
    hipGraphExec_t executable;
    HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeRelaxed));
    for (int nodes = 1 + random() % 12; nodes--;)
      addOn(stream, 2);
    HIP(hipStreamEndCapture(stream, &graph));
    HIP(hipGraphInstantiateWithFlags(&executable, graph, 0));
    HIP(hipGraphDestroy(graph));
    HIP(hipGraphLaunch(executable, stream));
    HIP(hipGraphLaunch(executable, stream));
    HIP(hipGraphExecDestroy(executable));
  }

  // hipFree waits for every stream, so it cannot be used while one is held back.
  void run(bool mayWaitForAll) {
    size_t bytes = count * sizeof(int);
    HIP(random() % 2 ? hipMalloc(&values, bytes) : hipMallocAsync(&values, bytes, stream));
    HIP(hipMemsetAsync(values, 0, bytes, stream));
    int calls = 0, callsMade = 0;
    for (int step = 0; step < 4; step++)
      switch (random() % 4) {
      case 0:
        addOn(stream);
        break;
      case 1:
        detour();
        break;
      case 2:
        replay();
        break;
      default:
        HIP(hipLaunchHostFunc(stream, [](void *made) { ++*static_cast<int *>(made); }, &callsMade));
        calls++;
      }
    std::vector<int> got(count);
    HIP(hipMemcpyAsync(got.data(), values, bytes, hipMemcpyDeviceToHost, stream));
    HIP(mayWaitForAll && random() % 8 == 0 ? hipFree(values) : hipFreeAsync(values, stream));
    HIP(hipStreamDestroy(stream));
    HIP(hipGetLastError());
    WANT(got == std::vector<int>(count, expected) && callsMade == calls);
  }
};

std::atomic<long> rounds;

// Each thread runs ROUNDS, and more for as long as `watch` lasts.
template <class Watch> void mix(bool mayWaitForAll, Watch watch) {
  static unsigned seed = 0;
  std::vector<std::thread> threads;
  std::atomic<bool> isOver{false};
  for (int thread = 0; thread < THREADS; thread++)
    threads.emplace_back([&, random = std::minstd_rand(++seed)]() mutable {
      for (int round = 0; round < ROUNDS || !isOver; round++, rounds++)
        Round{random}.run(mayWaitForAll);
    });
  watch();
  isOver = true;
  for (std::thread &thread : threads)
    thread.join();
}

double residentMegabytes() {
  size_t all, resident;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * getpagesize() / 1e6;
}

int main(int argc, char **argv) {
  hipStream_t held = newStream();
  Gate gate(held);
  std::thread waiter([&] { HIP(hipStreamSynchronize(held)); });
  mix(false, [] {});
  gate.open();
  waiter.join();
  mix(true, [] {});
  if (argc < 2)
    return 0;

  // The first half warms the allocators up. The threads last throughout, as Intel's CPU driver keeps memory for each.
  double peaks[2] = {};
  mix(true, [&] {
    for (double &peak : peaks)
      for (time_t end = time(nullptr) + atoi(argv[1]) / 2; time(nullptr) < end; usleep(100'000))
        peak = std::max(peak, residentMegabytes());
  });
  printf("%ld rounds; at most %.0f MB resident in the first half, and %.0f MB in the second\n", rounds.load(), peaks[0],
         peaks[1]);
  WANT(peaks[1] < 1.05 * peaks[0]);
}
