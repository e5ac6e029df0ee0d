// Runs one kernel through Rosehip and as OpenCL C, checks both results, and reports the times.
#pragma once
#include "opencl.h"
#include <cmath>
#include <cstring>
#include <hip/hip_runtime.h>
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

class Race {
public:
  // Each of the baseline's work-items does the work of `threads_per_item`.
  Race(const OpenCl &cl, cl_program program, const std::string &group, const std::string &name,
       int threads_per_item = 1)
      : cl(cl), name(group + name), threads_per_item(threads_per_item) {
    REQUIRE(baseline = clCreateKernel(program, name.c_str(), nullptr));
  }

  ~Race() {
    for (const Buffer &buffer : buffers) {
      HIP(hipFree(buffer.rosehip));
      CL(clReleaseMemObject(buffer.baseline));
    }
    CL(clReleaseKernel(baseline));
  }

  // Vectors among the arguments become buffers on both sides.
  template <class T, class... Parameters, class... Arguments>
  void run(void (*kernel)(T *, Parameters...), Shape shape, Bound bound, const Output<T> &output,
           const Arguments &...arguments) {
    std::vector<T> got(output.expected.size());
    std::tuple<T *, Parameters...> passed{pass(got), pass(arguments)...};
    Work rosehip = [&] {
      std::apply([&](auto... values) { kernel<<<shape.grid, shape.block>>>(values...); }, passed);
      HIP(hipGetLastError());
      HIP(hipDeviceSynchronize());
    };
    size_t local[] = {shape.block.x / threads_per_item, shape.block.y};
    size_t global[] = {shape.grid.x * local[0], shape.grid.y * local[1]};
    Work opencl = [&] {
      CL(clEnqueueNDRangeKernel(cl.queue, baseline, global[1] > 1 ? 2 : 1, nullptr, global, local, 0, nullptr,
                                nullptr));
      CL(clFinish(cl.queue));
    };

    size_t size = got.size() * sizeof(T);
    rosehip();
    HIP(hipMemcpy(got.data(), buffers[0].rosehip, size, hipMemcpyDeviceToHost));
    if (!output.matches(got)) {
      std::fprintf(stderr, "%s: Rosehip's result is wrong\n", name.c_str());
      std::exit(1);
    }
    opencl();
    CL(clEnqueueReadBuffer(cl.queue, buffers[0].baseline, CL_TRUE, 0, size, got.data(), 0, nullptr, nullptr));
    std::string more = output.matches(got) ? "" : R"(, "baseline_is_wrong": true)";

    Times times = compare(9, rosehip, opencl);
    if (bound == Bound::Memory) {
      static const double bandwidth = memcpy_bandwidth();
      more += R"(, "memcpy_fraction": )" + std::to_string(bytes / times.rosehip / bandwidth);
    }
    report(name, times, more);
  }

private:
  struct Buffer {
    void *rosehip;
    cl_mem baseline;
  };

  template <class T> T *pass(const std::vector<T> &host) {
    size_t size = host.size() * sizeof(T);
    Buffer buffer;
    HIP(hipMalloc(&buffer.rosehip, size));
    HIP(hipMemcpy(buffer.rosehip, host.data(), size, hipMemcpyHostToDevice));
    REQUIRE(buffer.baseline = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, size, nullptr, nullptr));
    CL(clEnqueueWriteBuffer(cl.queue, buffer.baseline, CL_TRUE, 0, size, host.data(), 0, nullptr, nullptr));
    buffers.push_back(buffer);
    bytes += size;
    pass(buffer.baseline);
    return static_cast<T *>(buffer.rosehip);
  }

  template <class T> T pass(T value) {
    CL(clSetKernelArg(baseline, position++, sizeof value, &value));
    return value;
  }

  const OpenCl &cl;
  std::string name;
  size_t threads_per_item;
  cl_kernel baseline;
  cl_uint position = 0;
  std::vector<Buffer> buffers;
  // The size of all the buffers, which a memory-bound kernel passes over once.
  size_t bytes = 0;
};
