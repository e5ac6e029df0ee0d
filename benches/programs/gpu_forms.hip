// The form that GPUs run, on a CPU driver that stands in for one.
#include "gpu_kernels.h"
#include "opencl_rival.h"

void race_early_return() {
  std::vector<int> in = random_numbers(COUNT / BLOCK * BLOCK), got(in.size() / BLOCK);
  int *from, *to, blocks = got.size();
  HIP(hipMalloc(&from, in.size() * sizeof(int)));
  HIP(hipMalloc(&to, got.size() * sizeof(int)));
  HIP(hipMemcpy(from, in.data(), in.size() * sizeof(int), hipMemcpyHostToDevice));
  auto checked = [&](auto kernel) {
    Work work = [=, n = in.size()] {
      kernel<<<blocks, BLOCK>>>(to, from, n);
      HIP(hipDeviceSynchronize());
    };
    HIP(hipMemset(to, 0, got.size() * sizeof(int)));
    work();
    HIP(hipMemcpy(got.data(), to, got.size() * sizeof(int), hipMemcpyDeviceToHost));
    REQUIRE(sums(in, blocks, BLOCK).matches(got));
    return work;
  };
  report("gpu/early_return", compare(9, checked(tree<true>), checked(tree<false>)));
}

// Runs in benches/, where the driver finds the baselines' text.
int main(int count, char **arguments) {
  read_arguments(count, arguments);
  OpenCl cl;
  cl_program program = cl.compile("#include \"four_lanes.cl\"\n", "-I kernels");
  auto race_warps = [&](const std::string &name, auto kernel, int blocks) {
    if (!wanted("gpu/" + name))
      return;
    std::vector<int> in = random_numbers(COUNT);
    OpenClRival rival(cl, program, name, 4);
    Race("gpu/" + name, &rival).run(kernel, {blocks, BLOCK}, Bound::Compute, sums(in, blocks, WARP), in, COUNT);
  };
  race_warps("guarded_warp_sum", guarded_warp_sum, (COUNT + BLOCK - 1) / BLOCK);
  race_warps("grid_stride_warp_sum", grid_stride_warp_sum, 1024);
  if (wanted("gpu/early_return"))
    race_early_return();
}
