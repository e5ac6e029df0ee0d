// The form that GPUs run, against GLSL on the same Vulkan driver.
#include "glsl_rival.h"
#include "gpu_kernels.h"

// Runs in benches/, where the compiler of GLSL finds the baselines' text.
int main(int count, char **arguments) {
  read_arguments(count, arguments);
  auto race = [&](const std::string &name, auto kernel, int count, int blocks, int span) {
    if (!wanted("vulkan/" + name))
      return;
    std::vector<int> in = random_numbers(count);
    GlslRival rival("kernels/four_lanes.comp", name);
    Race("vulkan/" + name, &rival).run(kernel, {blocks, BLOCK}, Bound::Compute, sums(in, blocks, span), in, count);
  };
  race("guarded_warp_sum", guarded_warp_sum, COUNT, (COUNT + BLOCK - 1) / BLOCK, WARP);
  race("grid_stride_warp_sum", grid_stride_warp_sum, COUNT, 1024, WARP);
  race("guarded_tree", tree<true>, COUNT / BLOCK * BLOCK, COUNT / BLOCK, BLOCK);
}
