// The form that GPUs run, on a CPU driver that stands in for one.
#include "race.h"
#include <numeric>
#include <random>

constexpr int BLOCK = 256, WARP = 32;
// The last warp is not full.
constexpr int COUNT = 4'000'001;

__device__ void store_sum(int *out, int sum) {
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    sum += __shfl_down(sum, distance);
  if (threadIdx.x % WARP == 0)
    out[(blockIdx.x * blockDim.x + threadIdx.x) / WARP] = sum;
}

__global__ void guarded_warp_sum(int *out, const int *in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  store_sum(out, in[i]);
}

__global__ void grid_stride_warp_sum(int *out, const int *in, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += in[i];
  store_sum(out, sum);
}

template <bool returns_early> __global__ void tree(int *out, const int *in, int n) {
  __shared__ int cells[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  if (returns_early && i >= n)
    return;
  cells[t] = in[i];
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (t < half)
      cells[t] += cells[t + half];
    __syncthreads();
  }
  if (t == 0)
    out[blockIdx.x] = cells[0];
}

std::vector<int> random_numbers(int count) {
  std::vector<int> numbers(count);
  std::generate(numbers.begin(), numbers.end(), [engine = std::mt19937()]() mutable { return engine() % 100; });
  return numbers;
}

// For each `span` threads of a grid, the sum of the numbers that they stride over.
Output<int> sums(const std::vector<int> &in, int blocks, int span) {
  Output<int> out{std::vector<int>(blocks * BLOCK / span)};
  for (size_t i = 0; i < in.size(); i++)
    out.expected[i % (blocks * BLOCK) / span] += in[i];
  return out;
}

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
    Race(cl, program, "gpu/", name, 4).run(kernel, {blocks, BLOCK}, Bound::Compute, sums(in, blocks, WARP), in, COUNT);
  };
  race_warps("guarded_warp_sum", guarded_warp_sum, (COUNT + BLOCK - 1) / BLOCK);
  race_warps("grid_stride_warp_sum", grid_stride_warp_sum, 1024);
  if (wanted("gpu/early_return"))
    race_early_return();
}
