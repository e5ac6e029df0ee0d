// Modules, kernel attributes, and compiling and linking at run time.
// BEFORE: {hipcc} --genco {dir}/parts/module.hip -o module.co
#include "parts/expect.h"
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <hip/hip_deprecated.h>
#include <hip/hiprtc.h>
#include <string>

#define RTC(call) WANT((call) == HIPRTC_SUCCESS)

void modules() {
  hipModule_t module;
  FAILS(hipModuleLoad(&module, "absent.co"), hipErrorFileNotFound);
  FAILS(hipModuleLoadData(&module, "\177ELF"), hipErrorInvalidImage);
  HIP(hipModuleLoad(&module, "module.co"));
  hipFunction_t scale;
  FAILS(hipModuleGetFunction(&scale, module, "absent"), hipErrorNotFound);
  HIP(hipModuleGetFunction(&scale, module, "scale"));
  int threads, sharedBytes, blocks, four = 4;
  HIP(hipFuncGetAttribute(&threads, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, scale));
  HIP(hipFuncGetAttribute(&sharedBytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, scale));
  WANT(threads == 64 && sharedBytes == 256);
  HIP(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, scale, 0, 0));
  WANT(threads == 64 && blocks > 0);

  struct {
    char input;
    int *out;
  } packed = {5, poisoned<int>(8)};
  size_t size = sizeof packed;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  HIP(hipModuleLaunchKernel(scale, 2, 1, 1, 4, 1, 1, 0, nullptr, nullptr, extra));
  want_each(packed.out, 8, [](int) { return 115; });
  void *factor, *offset, *arguments[] = {&packed.input, &packed.out};
  FAILS(hipModuleGetGlobal(&factor, &size, module, ""), hipErrorInvalidValue);
  FAILS(hipModuleGetGlobal(nullptr, nullptr, module, "factor"), hipErrorInvalidValue);
  HIP(hipModuleGetGlobal(&factor, &size, module, "factor"));
  HIP(hipModuleGetGlobal(&offset, &size, module, "offset"));
  HIP(hipMemcpyHtoD(factor, &four, size));
  *static_cast<int *>(offset) = 200;
  int units;
  HIP(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
  HIP(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale, 4, 0));
  FAILS(hipModuleLaunchCooperativeKernel(scale, units * blocks + 1, 1, 1, 4, 1, 1, 0, nullptr, arguments),
        hipErrorCooperativeLaunchTooLarge);
  FAILS(hipLaunchCooperativeKernel(append, 1, 1, arguments, 1 << 20, nullptr), hipErrorCooperativeLaunchTooLarge);
  // The kernel has not started when its module is unloaded.
  HIP(hipLaunchHostFunc(nullptr, [](void *) { std::this_thread::sleep_for(std::chrono::milliseconds(50)); }, nullptr));
  HIP(hipExtModuleLaunchKernel(scale, 8, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr));
  HIP(hipModuleUnload(module));
  want_each(packed.out, 8, [](int) { return 220; });
  FAILS(hipModuleLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr), hipErrorInvalidHandle);

  void *found;
  HIP(hipGetProcAddress("hipGetDeviceCount", &found, HIP_VERSION, 0, nullptr));
  WANT(((hipError_t (*)(int *))found)(&blocks) == hipSuccess && blocks == 1);
  hipDeviceProp_tR0000 old;
  WANT(found = dlsym(RTLD_DEFAULT, "hipGetDeviceProperties"));
  WANT(((hipError_t (*)(hipDeviceProp_tR0000 *, int))found)(&old, 0) == hipSuccess && old.warpSize == 32);
}

void aModuleOutlivesItsContext() {
  hipCtx_t context;
  hipModule_t module;
  hipFunction_t scale;
  unsigned flags;
  HIP(hipCtxCreate(&context, hipDeviceMapHost, 0));
  HIP(hipGetDeviceFlags(&flags));
  WANT(flags == hipDeviceMapHost);
  HIP(hipModuleLoad(&module, "module.co"));
  HIP(hipModuleGetFunction(&scale, module, "scale"));
  for (int round = 0; round < 2; round++) {
    char input = 5;
    int *out = poisoned<int>(4);
    void *arguments[] = {&input, &out};
    HIP(hipModuleLaunchKernel(scale, 1, 1, 1, 4, 1, 1, 0, nullptr, arguments, nullptr));
    want_each(out, 4, [](int) { return 115; });
    HIP(hipCtxDestroy(context));
    HIP(hipDevicePrimaryCtxReset(0));
  }
  HIP(hipModuleUnload(module));
}

int runKernel(const void *code, const char *name, const char *variable = nullptr) {
  hipModule_t module;
  hipFunction_t function;
  HIP(hipModuleLoadData(&module, code));
  HIP(hipModuleGetFunction(&function, module, name));
  if (void *address; variable) {
    HIP(hipModuleGetGlobal(&address, nullptr, module, variable));
    HIP(hipMemsetD32(address, 1000, 1));
  }
  int *out = zeroed();
  void *arguments[] = {&out};
  HIP(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  HIP(hipModuleUnload(module));
  return take(out);
}

int compileAndRun() {
  const char *source =
      "\xef\xbb\xbf#include <given/a header.h>\r\n#include \"on disk.h\"\r\n"
      "namespace n { __device__ int base; }\r\n"
      "template <int N> __global__ void sum(int *out) { *out = n::base + N + given + ON_DISK + OPTION; }";
  const char *header = "constexpr int given = 200;", *headerName = "given/a header.h";
  const char *options[] = {"-DOPTION=(2 + 2)", "--gpu-architecture=gfx90a", "-Ipath1", "-Ipath2"}, *kernel, *variable;
  hiprtcProgram program;
  RTC(hiprtcCreateProgram(&program, source, "sum.cu", 1, &header, &headerName));
  RTC(hiprtcAddNameExpression(program, "sum<30>"));
  RTC(hiprtcAddNameExpression(program, "&n::base"));
  RTC(hiprtcCompileProgram(program, 4, options));
  RTC(hiprtcGetLoweredName(program, "sum<30>", &kernel));
  RTC(hiprtcGetLoweredName(program, "&n::base", &variable));
  WANT(!strcmp(kernel, "_Z3sumILi30EEvPi"));
  size_t size;
  RTC(hiprtcGetCodeSize(program, &size));
  std::string code(size, 0);
  RTC(hiprtcGetCode(program, code.data()));
  int result = runKernel(code.data(), kernel, variable);
  RTC(hiprtcDestroyProgram(&program));
  return result;
}

void theCacheFollowsIncludedFiles() {
  std::ofstream("on disk.h") << "#define ON_DISK 0";
  WANT(compileAndRun() == 1234);
  // With nowhere to compile, only the cache can answer.
  setenv("TMPDIR", "absent", 1);
  WANT(compileAndRun() == 1234);
  unsetenv("TMPDIR");
  std::ofstream("on disk.h") << "#define ON_DISK 50000";
  WANT(compileAndRun() == 51234);

  // A header that was only asked about appears, and then one hides it from a folder that did not exist.
  std::ofstream("on disk.h")
      << "#if __has_include(<sub/late.h>)\n#include <sub/late.h>\n#else\n#define ON_DISK 0\n#endif";
  WANT(compileAndRun() == 1234);
  for (int value : {2, 1}) {
    std::string folder = "path" + std::to_string(value) + "/sub";
    std::filesystem::create_directories(folder);
    std::ofstream(folder + "/late.h") << "#define ON_DISK " << value;
    WANT(compileAndRun() == 1234 + value);
  }
}

void logsNameTheLine() {
  hiprtcProgram program;
  RTC(hiprtcCreateProgram(&program, "\n__global__ void k() { undeclared(); }", "my \"file\".cu", 0, nullptr, nullptr));
  WANT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_ERROR_COMPILATION);
  size_t size;
  RTC(hiprtcGetProgramLogSize(program, &size));
  std::string log(size, '?');
  RTC(hiprtcGetProgramLog(program, log.data()));
  WANT(log.back() == 0 && log.find("my \"file\".cu:2:23: error") != std::string::npos);
}

void linking() {
  hiprtcLinkState linker;
  RTC(hiprtcLinkCreate(0, nullptr, nullptr, &linker));
  void *code;
  size_t size;
  for (const char *source : {"__device__ int f(int); extern \"C\" __global__ void k(int *out) { *out = f(6); }",
                             "__device__ int f(int x) { return 7 * x; }"}) {
    WANT(hiprtcLinkComplete(linker, &code, &size) == HIPRTC_ERROR_LINKING);
    hiprtcProgram program;
    const char *option = "-fgpu-rdc";
    RTC(hiprtcCreateProgram(&program, source, nullptr, 0, nullptr, nullptr));
    RTC(hiprtcCompileProgram(program, 1, &option));
    RTC(hiprtcGetBitcodeSize(program, &size));
    std::string bitcode(size, 0);
    RTC(hiprtcGetBitcode(program, bitcode.data()));
    RTC(hiprtcLinkAddData(linker, HIPRTC_JIT_INPUT_LLVM_BITCODE, bitcode.data(), size, "", 0, nullptr, nullptr));
  }
  RTC(hiprtcLinkComplete(linker, &code, &size));
  WANT(runKernel(code, "k") == 42);
  RTC(hiprtcLinkDestroy(linker));
}

int main() {
  modules();
  aModuleOutlivesItsContext();
  enterOwnFolder();
  theCacheFollowsIncludedFiles();
  logsNameTheLine();
  linking();
}
