// Raw OpenCL on the one device that scripts/on exposes.
#pragma once
#include "measure.h"
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#define CL(call) REQUIRE((call) == CL_SUCCESS)

struct OpenCl {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;

  OpenCl() {
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, nullptr));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    REQUIRE(context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr));
    REQUIRE(queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr));
  }

  cl_program compile(const char *source, const std::string &options = "") const {
    return build(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr), options);
  }

  cl_program build(cl_program program, const std::string &options = "") const {
    REQUIRE(program);
    if (clBuildProgram(program, 1, &device, ("-cl-std=CL3.0 " + options).c_str(), nullptr, nullptr) != CL_SUCCESS) {
      std::string log(1 << 20, 0);
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
      std::fputs(log.c_str(), stderr);
      std::exit(1);
    }
    return program;
  }
};
