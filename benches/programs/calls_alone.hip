// The runtime's calls and rocThrust's algorithms with no baseline, for any device. The argument names one.
#include "device_time.h"
#include <numeric>
#include <random>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

namespace {

constexpr size_t COPY_BYTES = 64 << 20, KEYS = 16 << 20;

__global__ void bump(int *counter) { ++*counter; }

void say_time(const Work &submit) { std::printf("%.1f us\n", 1e6 * seconds_each(submit)); }

void say_speed(size_t bytes, const Work &submit) { std::printf("%.1f GB/s\n", bytes / seconds_each(submit) / 1e9); }

template <bool waits> void launch() {
  int *counter = device_array<int>(1), before, after, launches = 0;
  HIP(hipMemcpy(&before, counter, sizeof before, hipMemcpyDeviceToHost));
  say_time([&] {
    bump<<<1, 1>>>(counter), launches++;
    if (waits)
      HIP(hipDeviceSynchronize());
  });
  HIP(hipMemcpy(&after, counter, sizeof after, hipMemcpyDeviceToHost));
  REQUIRE(after - before == launches);
}

void graph_of_100_kernels() {
  int *counter = device_array<int>(1), before, after, launches = 0;
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t ready;
  HIP(hipMemcpy(&before, counter, sizeof before, hipMemcpyDeviceToHost));
  HIP(hipStreamCreate(&stream));
  HIP(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  for (int node = 0; node < 100; node++)
    bump<<<1, 1, 0, stream>>>(counter);
  HIP(hipStreamEndCapture(stream, &graph));
  HIP(hipGraphInstantiateWithFlags(&ready, graph, 0));
  say_time([&] {
    HIP(hipGraphLaunch(ready, stream));
    launches += 100;
  });
  HIP(hipMemcpy(&after, counter, sizeof after, hipMemcpyDeviceToHost));
  REQUIRE(after - before == launches);
}

void allocate() {
  say_time([] {
    void *memory;
    HIP(hipMalloc(&memory, COPY_BYTES));
    HIP(hipFree(memory));
  });
}

void fill() {
  char *device = device_array<char>(COPY_BYTES);
  say_speed(COPY_BYTES, [&] { HIP(hipMemsetAsync(device, 2, COPY_BYTES, nullptr)); });
}

void copy_within() { std::printf("%.1f GB/s, read and written\n", device_bandwidth() / 1e9); }

template <hipMemcpyKind kind, size_t size, bool is_pinned> void copy() {
  std::vector<char> pageable(size);
  char *host = pageable.data(), *device = device_array<char>(size);
  if (is_pinned)
    HIP(hipHostMalloc(&host, size, 0));
  auto [to, from] = kind == hipMemcpyHostToDevice ? std::pair(device, host) : std::pair(host, device);
  Work work = [to = to, from = from] { HIP(hipMemcpy(to, from, size, kind)); };
  size < COPY_BYTES ? say_time(work) : say_speed(size, work);
}

// The way in which a library passes a table to its next kernel.
void copy_and_launch() {
  int *counter = device_array<int>(16), host[16] = {};
  say_time([&] {
    HIP(hipMemcpyAsync(counter, host, sizeof host, hipMemcpyHostToDevice, nullptr));
    bump<<<1, 1>>>(counter);
  });
  HIP(hipMemcpy(host, counter, sizeof host, hipMemcpyDeviceToHost));
  REQUIRE(host[0] == 1);
}

std::vector<unsigned> random_keys() {
  std::vector<unsigned> keys(KEYS);
  std::generate(keys.begin(), keys.end(), std::mt19937());
  return keys;
}

void reduce() {
  auto keys = random_keys();
  thrust::device_vector<unsigned> in(keys);
  unsigned sum = std::accumulate(keys.begin(), keys.end(), 0u);
  say_time([&] { REQUIRE(thrust::reduce(in.begin(), in.end()) == sum); });
}

void scan() {
  auto keys = random_keys();
  thrust::device_vector<unsigned> in(keys), out(KEYS);
  say_time([&] { thrust::inclusive_scan(in.begin(), in.end(), out.begin()); });
  std::partial_sum(keys.begin(), keys.end(), keys.begin());
  REQUIRE(out == thrust::device_vector<unsigned>(keys));
}

// The time includes a copy of the unsorted keys.
void sort() {
  auto keys = random_keys();
  thrust::device_vector<unsigned> in(keys), out(KEYS);
  say_time([&] { out = in, thrust::sort(out.begin(), out.end()); });
  std::sort(keys.begin(), keys.end());
  REQUIRE(out == thrust::device_vector<unsigned>(keys));
}

const std::pair<std::string, void (*)()> ROWS[] = {
    {"launch", launch<false>},
    {"launch_and_synchronise", launch<true>},
    {"graph_of_100_kernels", graph_of_100_kernels},
    {"malloc_and_free", allocate},
    {"fill", fill},
    {"copy_within", copy_within},
    {"copy_64_bytes_in", copy<hipMemcpyHostToDevice, 64, false>},
    {"copy_64_bytes_out", copy<hipMemcpyDeviceToHost, 64, false>},
    {"copy_64_bytes_and_launch", copy_and_launch},
    {"copy_in", copy<hipMemcpyHostToDevice, COPY_BYTES, false>},
    {"copy_out", copy<hipMemcpyDeviceToHost, COPY_BYTES, false>},
    {"copy_pinned_in", copy<hipMemcpyHostToDevice, COPY_BYTES, true>},
    {"copy_pinned_out", copy<hipMemcpyDeviceToHost, COPY_BYTES, true>},
    {"thrust_reduce", reduce},
    {"thrust_scan", scan},
    {"thrust_sort", sort},
};

} // namespace

int main(int count, char **arguments) {
  for (const auto &[name, run] : ROWS)
    if (count == 1)
      std::puts(name.c_str());
    else if (name == arguments[1])
      run();
}
