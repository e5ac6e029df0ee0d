// A kernel in OpenCL C.
#pragma once
#include "opencl.h"
#include "race.h"

class OpenClRival : public Rival {
public:
  // Each of its work-items does the work of `threads_per_item`.
  OpenClRival(const OpenCl &cl, cl_program program, const std::string &name, int threads_per_item = 1)
      : cl(cl), threads_per_item(threads_per_item) {
    REQUIRE(kernel = clCreateKernel(program, name.c_str(), nullptr));
  }

  ~OpenClRival() {
    for (cl_mem buffer : buffers)
      CL(clReleaseMemObject(buffer));
    CL(clReleaseKernel(kernel));
  }

  void pass_buffer(const void *contents, size_t size) override {
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, size, nullptr, nullptr);
    CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, size, contents, 0, nullptr, nullptr));
    buffers.push_back(buffer);
    pass_value(&buffer, sizeof buffer);
  }

  void pass_value(const void *value, size_t size) override { CL(clSetKernelArg(kernel, position++, size, value)); }

  void run(Shape shape) override {
    size_t local[] = {shape.block.x / threads_per_item, shape.block.y};
    size_t global[] = {shape.grid.x * local[0], shape.grid.y * local[1]};
    CL(clEnqueueNDRangeKernel(cl.queue, kernel, global[1] > 1 ? 2 : 1, nullptr, global, local, 0, nullptr, nullptr));
    CL(clFinish(cl.queue));
  }

  void read_first_buffer(void *contents, size_t size) override {
    CL(clEnqueueReadBuffer(cl.queue, buffers[0], CL_TRUE, 0, size, contents, 0, nullptr, nullptr));
  }

private:
  const OpenCl &cl;
  size_t threads_per_item;
  cl_kernel kernel;
  cl_uint position = 0;
  std::vector<cl_mem> buffers;
};
