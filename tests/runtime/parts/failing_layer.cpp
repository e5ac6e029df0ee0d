// An OpenCL layer that fails chosen calls, and counts objects.
#define CL_TARGET_OPENCL_VERSION 300
#include "faults.h"
#include <CL/cl_layer.h>
#include <algorithm>
#include <cstring>
#include <tuple>
#include <type_traits>

Faults faults;

namespace {

using Table = cl_icd_dispatch;
Table driver, layer;

// `Late` takes effect and then reports a failure. No caller could recover from a wait or a release that did nothing.
enum Manner { Plain, Late, Creates, Releases, Signals };

template <auto Member, Manner How, class Result, class... Arguments> Result intercept(Arguments... arguments) {
  auto last = std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...});
  bool fails = --faults.countdown == 0;
  cl_int failure = CL_OUT_OF_RESOURCES;
  if constexpr (std::is_pointer_v<Result>) {
    if constexpr (std::is_same_v<decltype(last), cl_int *>) {
      if (fails && last)
        *last = failure;
    } else
      fails |= faults.refusesMemory;
    Result made = fails ? nullptr : (driver.*Member)(arguments...);
    faults.objects += How == Creates && made;
    return made;
  } else {
    if (fails && How != Late && How != Releases)
      return failure;
    cl_int status = (driver.*Member)(arguments...);
    faults.objects += (How == Signals && status == CL_SUCCESS) - (How == Releases);
    return fails ? failure : status;
  }
}

template <auto Member, Manner How, class Result, class... Arguments> void hook(Result (*&slot)(Arguments...)) {
  slot = intercept<Member, How, Result, Arguments...>;
}

template <Manner How, auto... Members> void hookAll() { (hook<Members, How>(layer.*Members), ...); }

cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
             void (*notify)(cl_program, void *), void *data) {
  if (faults.refusesBuilds)
    return CL_BUILD_PROGRAM_FAILURE;
  return intercept<&Table::clBuildProgram, Plain, cl_int>(program, count, devices, options, notify, data);
}

cl_int answer(const void *value, size_t size, void *out, size_t *sizeOut) {
  if (out)
    std::memcpy(out, value, size);
  if (sizeOut)
    *sizeOut = size;
  return CL_SUCCESS;
}

cl_int buildLog(cl_program, cl_device_id, cl_program_build_info, size_t, void *out, size_t *size) {
  const char log[] = "the layer's own log";
  return answer(log, sizeof log, out, size);
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info name, size_t, void *out, size_t *size) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, out, size) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const Table *target, cl_uint *countOut, const Table **out) {
  *countOut = std::min<cl_uint>(count, sizeof(Table) / sizeof(void *));
  std::memcpy(&driver, target, *countOut * sizeof(void *));
  layer = driver;
  hookAll<Plain, &Table::clGetPlatformIDs, &Table::clGetPlatformInfo, &Table::clGetDeviceIDs, &Table::clGetDeviceInfo,
          &Table::clCreateContext, &Table::clSVMAlloc, &Table::clGetProgramInfo, &Table::clGetKernelWorkGroupInfo,
          &Table::clSetKernelArg, &Table::clSetKernelExecInfo, &Table::clEnqueueNDRangeKernel,
          &Table::clEnqueueSVMMemcpy, &Table::clEnqueueSVMMemFill, &Table::clEnqueueBarrierWithWaitList,
          &Table::clGetEventInfo, &Table::clGetEventProfilingInfo>();
  hookAll<Late, &Table::clFlush, &Table::clFinish, &Table::clWaitForEvents, &Table::clSetUserEventStatus>();
  hookAll<Creates, &Table::clCreateCommandQueueWithProperties, &Table::clCreateProgramWithIL,
          &Table::clCreateProgramWithBinary, &Table::clCreateKernel, &Table::clCreateUserEvent>();
  hookAll<Releases, &Table::clReleaseCommandQueue, &Table::clReleaseProgram, &Table::clReleaseKernel,
          &Table::clReleaseEvent>();
  hookAll<Signals, &Table::clEnqueueMarkerWithWaitList>();
  layer.clBuildProgram = build;
  layer.clGetProgramBuildInfo = buildLog;
  *out = &layer;
  return CL_SUCCESS;
}
