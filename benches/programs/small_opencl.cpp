// What small.hip does, in raw OpenCL. The first run saves the built program in the file named, and later runs load it.
#include "opencl.h"
#include <fstream>
#include <iterator>

int main(int count, char **arguments) {
  REQUIRE(count == 2);
  OpenCl cl;
  std::vector<unsigned char> binary;
  std::ifstream saved(arguments[1], std::ios::binary);
  binary.assign(std::istreambuf_iterator<char>(saved), {});
  const unsigned char *start = binary.data();
  size_t size = binary.size();
  cl_program program =
      size ? cl.build(clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &start, nullptr, nullptr))
           : cl.compile("kernel void square(global int *out) { int t = get_local_id(0); out[t] = t * t; }");

  int host[64];
  const size_t threads = 64;
  cl_kernel kernel = clCreateKernel(program, "square", nullptr);
  cl_mem device = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, sizeof host, nullptr, nullptr);
  CL(clSetKernelArg(kernel, 0, sizeof device, &device));
  CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &threads, &threads, 0, nullptr, nullptr));
  CL(clEnqueueReadBuffer(cl.queue, device, CL_TRUE, 0, sizeof host, host, 0, nullptr, nullptr));
  REQUIRE(host[63] == 63 * 63);
  std::printf("%.0f\n", memory_bytes("VmHWM"));

  if (binary.empty()) {
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
    std::string built(size, 0);
    char *destination = built.data();
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination, &destination, nullptr));
    REQUIRE(std::ofstream(arguments[1], std::ios::binary) << built);
  }
}
