// Builds each SPIR-V module that it is given for the one OpenCL device, and prints the largest work-group of its
// kernel.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

static int build(cl_context context, cl_device_id device, const char *path) {
  static char module[16 << 20], log[4096];
  FILE *file = fopen(path, "rb");
  if (!file)
    return CL_INVALID_VALUE;
  size_t size = fread(module, 1, sizeof module, file), largest = 0;
  fclose(file);

  cl_int status;
  cl_program program = clCreateProgramWithIL(context, module, size, &status);
  if (status || (status = clBuildProgram(program, 1, &device, "-cl-std=CL3.0", NULL, NULL))) {
    if (!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
      puts(log);
    return status;
  }
  cl_kernel kernel;
  if ((status = clCreateKernelsInProgram(program, 1, &kernel, NULL)))
    return status;
  status = clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL);
  printf("%s: work-groups of %zu\n", path, largest);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  return status;
}

int main(int count, char **paths) {
  cl_platform_id platform;
  cl_device_id device;
  char name[256];
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) ||
      clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL)) {
    puts("there is no GPU");
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  int failures = 0;
  for (int at = 1; at < count; at++) {
    cl_int status = build(context, device, paths[at]);
    if (status)
      failures++, printf("%s: FAILED with %d\n", paths[at], status);
  }
  printf("%s: %d of %d modules built\n", name, count - 1 - failures, count - 1);
  return failures || count == 1;
}
