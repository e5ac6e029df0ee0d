// An OpenCL layer that fails chosen calls, and counts objects.
#define CL_TARGET_OPENCL_VERSION 300
#include "faults.h"
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <algorithm>
#include <cstring>
#include <tuple>
#include <type_traits>

Faults faults;

namespace {

#define USM_FUNCTIONS(X)                                                                                               \
  X(clHostMemAllocINTEL)                                                                                               \
  X(clDeviceMemAllocINTEL) X(clSharedMemAllocINTEL) X(clMemFreeINTEL) X(clEnqueueMemcpyINTEL) X(clEnqueueMemFillINTEL)

struct Table : cl_icd_dispatch {
#define MEMBER(name) decltype(&::name) name;
  USM_FUNCTIONS(MEMBER)
} driver, layer;

std::atomic<long> shutGates;

// `Late` takes effect and then reports a failure. No caller could recover from a wait or a release that did nothing.
enum Manner { Plain, Late, Allocates, Creates, Releases, Signals };

template <auto Member, Manner How, class Result, class... Arguments> Result intercept(Arguments... arguments) {
  auto last = std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...});
  bool fails = --faults.countdown == 0;
  cl_int failure = CL_OUT_OF_RESOURCES;
  if constexpr (std::is_pointer_v<Result>) {
    fails |= How == Allocates && faults.refusesMemory;
    if constexpr (std::is_same_v<decltype(last), cl_int *>) {
      if (fails && last)
        *last = failure;
    }
    Result made = fails ? nullptr : (driver.*Member)(arguments...);
    faults.objects += How == Creates && made;
    return made;
  } else {
    if (fails && How != Late && How != Releases)
      return failure;
    cl_int status = (driver.*Member)(arguments...);
    if constexpr (How == Signals)
      faults.objects += status == CL_SUCCESS && last;
    faults.objects -= How == Releases;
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

cl_event createGate(cl_context context, cl_int *status) {
  cl_event gate = intercept<&Table::clCreateUserEvent, Creates, cl_event>(context, status);
  shutGates += gate != nullptr;
  return gate;
}

cl_int openGate(cl_event gate, cl_int status) {
  shutGates--;
  return intercept<&Table::clSetUserEventStatus, Late, cl_int>(gate, status);
}

template <class... Arguments> cl_int launch(Arguments... arguments) {
  faults.gatedLaunches += shutGates > 0;
  return intercept<&Table::clEnqueueNDRangeKernel, Signals, cl_int>(arguments...);
}

template <auto Member, class... Arguments> cl_int copy(Arguments... arguments) {
  faults.eagerCopies += std::get<5>(std::tuple{arguments...}) == 0;
  return intercept<Member, Plain, cl_int>(arguments...);
}

void *extension(cl_platform_id platform, const char *wanted) {
  void *address = driver.clGetExtensionFunctionAddressForPlatform(platform, wanted);
#define REPLACE(name)                                                                                                  \
  if (address && !std::strcmp(wanted, #name))                                                                          \
    driver.name = reinterpret_cast<decltype(driver.name)>(address), address = reinterpret_cast<void *>(layer.name);
  USM_FUNCTIONS(REPLACE)
  return address;
}

cl_int answer(const void *value, size_t size, void *out, size_t *sizeOut) {
  if (out)
    std::memcpy(out, value, size);
  if (sizeOut)
    *sizeOut = size;
  return CL_SUCCESS;
}

cl_int buildLog(cl_program, cl_device_id, cl_program_build_info, size_t, void *out, size_t *size) {
  const char log[] = "a test's own log";
  return answer(log, sizeof log, out, size);
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info name, size_t, void *out, size_t *size) {
  cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  return name == CL_LAYER_API_VERSION ? answer(&version, sizeof version, out, size) : CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *countOut, const cl_icd_dispatch **out) {
  *countOut = std::min<cl_uint>(count, sizeof *target / sizeof(void *));
  std::memcpy(&driver, target, *countOut * sizeof(void *));
  layer = driver;
  hookAll<Plain, &Table::clGetPlatformIDs, &Table::clGetPlatformInfo, &Table::clGetDeviceIDs, &Table::clGetDeviceInfo,
          &Table::clCreateContext, &Table::clGetProgramInfo, &Table::clGetKernelWorkGroupInfo, &Table::clSetKernelArg,
          &Table::clSetKernelExecInfo, &Table::clEnqueueSVMMemFill, &Table::clEnqueueMemFillINTEL,
          &Table::clEnqueueBarrierWithWaitList, &Table::clGetEventInfo, &Table::clGetEventProfilingInfo>();
  hookAll<Late, &Table::clFlush, &Table::clFinish, &Table::clWaitForEvents, &Table::clMemFreeINTEL>();
  hookAll<Allocates, &Table::clSVMAlloc, &Table::clHostMemAllocINTEL, &Table::clDeviceMemAllocINTEL,
          &Table::clSharedMemAllocINTEL>();
  hookAll<Creates, &Table::clCreateCommandQueueWithProperties, &Table::clCreateProgramWithIL,
          &Table::clCreateProgramWithBinary, &Table::clCreateKernel>();
  hookAll<Releases, &Table::clReleaseCommandQueue, &Table::clReleaseProgram, &Table::clReleaseKernel,
          &Table::clReleaseEvent>();
  hookAll<Signals, &Table::clEnqueueMarkerWithWaitList>();
  layer.clCreateUserEvent = createGate;
  layer.clSetUserEventStatus = openGate;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clEnqueueSVMMemcpy = copy<&Table::clEnqueueSVMMemcpy>;
  layer.clEnqueueMemcpyINTEL = copy<&Table::clEnqueueMemcpyINTEL>;
  layer.clGetExtensionFunctionAddressForPlatform = extension;
  layer.clBuildProgram = build;
  layer.clGetProgramBuildInfo = buildLog;
  *out = &layer;
  return CL_SUCCESS;
}
