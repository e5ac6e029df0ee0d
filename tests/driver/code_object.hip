// What --genco writes loads as a module.
// BEFORE: {hipcc} --genco --offload-arch=gfx942 -Werror {dir}/parts/module.hip -o scale.co
#include "../cases/check.h"

int main() {
  hipModule_t module;
  hipFunction_t scale;
  HIP(hipModuleLoad(&module, "scale.co"));
  HIP(hipModuleGetFunction(&scale, module, "scale"));
  int *out = poisoned<int>(40), factor = 3;
  void *arguments[] = {&out, &factor};
  HIP(hipModuleLaunchKernel(scale, 1, 1, 1, 40, 1, 1, 0, nullptr, arguments, nullptr));
  want_each(out, 40, [](int i) { return 3 * i; });
}
