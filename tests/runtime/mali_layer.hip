// The layer that stands in for a Mali-G52 refuses what the real driver refuses.
// DEVICE: mali-g52
// FLAGS: -idirafter {deps}/pocl/env/include -l:libOpenCL.so.1
#include "parts/shell.h"
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

int main(int argc, char **argv) {
  cl_platform_id platform;
  cl_device_id device;
  cl_int status;
  WANT(!clGetPlatformIDs(1, &platform, nullptr) && !clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  int *memory = static_cast<int *>(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0)), seven = 7;
  auto map = [&] { return clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, memory, 64, 0, nullptr, nullptr); };
  auto fill = [&] { return clEnqueueSVMMemFill(queue, memory, &seven, 4, 64, 0, nullptr, nullptr) || clFinish(queue); };

  if (argc == 2) {
    std::string misuse = argv[1];
    cl_event event;
    if (misuse == "unflushed")
      return clEnqueueMarkerWithWaitList(queue, 0, nullptr, &event) || clWaitForEvents(1, &event);
    if (misuse == "mapped")
      return map() || fill();
    return fill() || (misuse == "none" && map()) || *memory != 7;
  }

  WANT(!clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
  WANT(!clLinkProgram(context, 0, nullptr, "", 0, nullptr, nullptr, nullptr, &status) && status == -59);
  const unsigned newer[] = {0x07230203, 0x10100, 0, 1, 0}, doubles[] = {0x07230203, 0x10000, 0, 1, 0, 0x20011, 10};
  WANT(!clCreateProgramWithIL(context, newer, sizeof newer, nullptr));
  WANT(!clCreateProgramWithIL(context, doubles, sizeof doubles, nullptr));

  const char *source = "kernel void k(local int *words) { words[get_local_id(0)] = 1; }";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  WANT(!clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  cl_kernel kernel = clCreateKernel(program, "k", nullptr);
  auto launch = [&](size_t items, size_t local_bytes) {
    WANT(!clSetKernelArg(kernel, 0, local_bytes, nullptr));
    return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, 0, nullptr, nullptr);
  };
  WANT(launch(385, 4096) == CL_INVALID_WORK_GROUP_SIZE && launch(384, 40000) == CL_OUT_OF_RESOURCES);
  WANT(!launch(384, 4096) && !clFinish(queue));

  startShell();
  WANT(passes("./self none") && !passes("./self unmapped"));
  WANT(!passes("./self mapped") && said("SVM that is mapped"));
  WANT(!passes("./self unflushed") && said("would hang"));
}
