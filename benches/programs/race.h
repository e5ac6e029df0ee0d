// Runs one kernel through Rosehip and through a rival, checks both results, and reports the times.
#pragma once
#include "device_time.h"
#include <cmath>
#include <cstring>
#include <thread>

// A kernel's first argument: a buffer that starts at zero and must end as `expected`.
template <class T> struct Output {
  std::vector<T> expected;
  // Relative to the largest expected value.
  double tolerance = 0;
  // The share of elements that may be beyond the tolerance, where rounding decides a branch.
  double outliers = 0;

  bool matches(const std::vector<T> &got) const {
    double largest = 0;
    for (T value : expected)
      largest = std::max(largest, std::abs(double(value)));
    size_t wrong = 0;
    for (size_t i = 0; i < got.size(); i++)
      wrong += !(std::abs(double(got[i]) - double(expected[i])) <= tolerance * largest);
    return wrong <= outliers * got.size();
  }
};

struct Shape {
  dim3 grid, block;
};

enum class Bound { Compute, Memory };

// Bytes read and written in a second when every core runs memcpy on buffers larger than the caches.
inline double memcpy_bandwidth() {
  size_t cores = std::thread::hardware_concurrency(), share = (128 << 20) / cores;
  std::vector<char> from(cores * share, 1), to(cores * share);
  std::vector<double> times;
  for (int round = 0; round < 9; round++)
    times.push_back(seconds([&] {
      std::vector<std::thread> threads;
      for (size_t core = 0; core < cores; core++)
        threads.emplace_back([&, core] { std::memcpy(&to[core * share], &from[core * share], share); });
      for (std::thread &thread : threads)
        thread.join();
    }));
  REQUIRE(to == from);
  return 2 * to.size() / median(times);
}

// Another way to run a kernel. It is given the arguments in order.
struct Rival {
  virtual void pass_buffer(const void *contents, size_t size) = 0;
  virtual void pass_value(const void *value, size_t size) = 0;
  virtual void run(Shape shape) = 0;
  virtual void read_first_buffer(void *contents, size_t size) = 0;
};

class Race {
public:
  enum Sides { Both, RivalAlone };

  // With no rival, the report is a line for people to read.
  Race(const std::string &name, Rival *rival, Sides sides = Both) : name(name), rival(rival), sides(sides) {}

  ~Race() {
    for (void *buffer : buffers)
      HIP(hipFree(buffer));
  }

  // Vectors among the arguments become buffers on both sides.
  template <class T, class... Parameters, class... Arguments>
  void run(void (*kernel)(T *, Parameters...), Shape shape, Bound bound, const Output<T> &output,
           const Arguments &...arguments) {
    std::vector<T> got(output.expected.size());
    std::tuple<T *, Parameters...> passed{pass(got), pass(arguments)...};
    if (sides == RivalAlone)
      return rival->run(shape);
    Work launch = [&] { std::apply([&](auto... values) { kernel<<<shape.grid, shape.block>>>(values...); }, passed); };
    Work rosehip = [&] {
      launch();
      HIP(hipGetLastError());
      HIP(hipDeviceSynchronize());
    };

    size_t size = got.size() * sizeof(T);
    rosehip();
    HIP(hipMemcpy(got.data(), buffers[0], size, hipMemcpyDeviceToHost));
    if (!output.matches(got)) {
      std::fprintf(stderr, "%s: Rosehip's result is wrong\n", name.c_str());
      std::exit(1);
    }
    if (!rival)
      return run_alone(launch, bound);
    rival->run(shape);
    rival->read_first_buffer(got.data(), size);
    std::string more = output.matches(got) ? "" : R"(, "baseline_is_wrong": true)";

    Times times = compare(9, rosehip, [&] { rival->run(shape); });
    more += R"(, "spread": [)" + std::to_string(times.low) + ", " + std::to_string(times.high) + "]";
    if (bound == Bound::Memory && name.rfind("native/", 0) != 0) {
      static const double bandwidth = memcpy_bandwidth();
      more += R"(, "memcpy_fraction": )" + std::to_string(bytes / times.rosehip / bandwidth);
    }
    report(name, times, more);
  }

private:
  void run_alone(const Work &launch, Bound bound) {
    double time = seconds_each(launch);
    std::printf("%.1f us", 1e6 * time);
    if (bound == Bound::Memory)
      std::printf(", %.1f GB/s, %.0f%% of the device's copy speed", bytes / time / 1e9,
                  100 * bytes / time / device_bandwidth());
    std::printf("\n");
  }

  template <class T> T *pass(const std::vector<T> &host) {
    size_t size = host.size() * sizeof(T);
    T *buffer = nullptr;
    if (sides == Both) {
      HIP(hipMalloc(&buffer, size));
      HIP(hipMemcpy(buffer, host.data(), size, hipMemcpyHostToDevice));
      buffers.push_back(buffer);
    }
    bytes += size;
    if (rival)
      rival->pass_buffer(host.data(), size);
    return buffer;
  }

  template <class T> T pass(T value) {
    if (rival)
      rival->pass_value(&value, sizeof value);
    return value;
  }

  std::string name;
  Rival *rival;
  Sides sides;
  std::vector<void *> buffers;
  // The size of all the buffers, which a memory-bound kernel passes over once.
  size_t bytes = 0;
};
