// A code object of each image format that has been released still loads and runs, in every one of its variants.
// ARGS: {dir}/formats/1.co
// FORMS: native portable
// STDOUT: block of 64
// STDOUT: block of 7
#include "../cases/check.h"

int main(int count, char **paths) {
  WANT(count > 1);
  int *out = poisoned<int>(3 * 64);
  for (int at = 1; at < count; at++) {
    hipModule_t module;
    hipFunction_t reverse;
    HIP(hipModuleLoad(&module, paths[at]));
    HIP(hipModuleGetFunction(&reverse, module, "reverse"));
    for (int threads : {64, 48, 7}) {
      char factor = 5;
      void *arguments[] = {&out, &factor};
      HIP(hipModuleLaunchKernel(reverse, 3, 1, 1, threads, 1, 1, threads * sizeof(int), nullptr, arguments, nullptr));
      want_each(out, 3 * threads, [=](int i) { return (threads - 1 - i % threads) * 5 + 40 + i / threads; });
    }
    HIP(hipModuleUnload(module));
  }
}
