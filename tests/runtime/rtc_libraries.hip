// hipRTC has malloc, and the half, complex and other libraries unless the program defines their names itself.
// DEVICE: intel-cpu
#include "parts/expect.h"
#include <hip/hiprtc.h>
#include <string>

int resultOf(const char *source) {
  hiprtcProgram program;
  size_t size;
  WANT(!hiprtcCreateProgram(&program, source, nullptr, 0, nullptr, nullptr));
  WANT(!hiprtcCompileProgram(program, 0, nullptr) && !hiprtcGetCodeSize(program, &size));
  std::string code(size, 0);
  WANT(!hiprtcGetCode(program, code.data()));
  hipModule_t module;
  hipFunction_t function;
  HIP(hipModuleLoadData(&module, code.data()));
  HIP(hipModuleGetFunction(&function, module, "k"));
  int *out = zeroed();
  void *arguments[] = {&out};
  HIP(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  return take(out);
}

int main() {
  WANT(resultOf(R"(extern "C" __global__ void k(int *out) {
    volatile int *block = (int *)malloc(4);
    *block = 9;
    *out = *block;
    free((void *)block);
  })") == 9);
  WANT(resultOf(R"(extern "C" __global__ void k(int *out) {
    float length = hipCabsf(make_hipFloatComplex(float(__half(3.0f)), float(hip_bfloat16(4.0f))));
    *out = 100 * length + 10 * int(HIP_PI_F) + cooperative_groups::this_thread_block().size();
  })") == 531);
  WANT(resultOf(R"(struct __half { int own; }; extern "C" __global__ void k(int *out) { *out = __half{7}.own; })") ==
       7);
}
