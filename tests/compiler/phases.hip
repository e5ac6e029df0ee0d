// Values and control flow that cross barriers, and accesses that a CPU makes as whole vectors though lanes are idle.
#include "../cases/check.h"
#include <numeric>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

__device__ int number() { return threadIdx.y * blockDim.x + threadIdx.x; }

// Three values change places in each round, and the last round's old one is wanted after the loop.
__global__ void rotate(int *out, const int *in, int rounds) {
  int t = number(), a = in[t], b = in[t] * 2, c = in[t] * 3, before = -1;
  for (int round = 0; round < rounds; round++) {
    before = a;
    if (round % 3 == 1) {
      __syncthreads();
      b += t;
    }
    a = b, b = c, c = before;
    __syncthreads();
  }
  out[t] = a + 100 * b + 10000 * c - before;
}

int rotated(int t, int rounds) {
  int a = t, b = t * 2, c = t * 3, before = -1;
  for (int round = 0; round < rounds; round++) {
    before = a;
    b += round % 3 == 1 ? t : 0;
    a = b, b = c, c = before;
  }
  return a + 100 * b + 10000 * c - before;
}

// Memory says how long the block goes round.
__global__ void count_down(int *out, const int *limit) {
  __shared__ int left;
  int t = number(), total = 0;
  if (t == 0)
    left = *limit;
  __syncthreads();
  while (left > 0) {
    total += left * t;
    __syncthreads();
    if (t == 37)
      left--;
    __syncthreads();
  }
  out[t] = total;
}

// A condition comes from the thread's index if the block skips the barrier, and from memory if it does not.
__global__ void choose_flag(int *out, const int *in, unsigned bound, int deep) {
  __shared__ int cells[64];
  unsigned t = threadIdx.x;
  bool flag = t < bound;
  out[t] = flag;
  if (deep) {
    cells[t] = in[t];
    __syncthreads();
    flag = cells[63 - t] > 5;
  }
  if (flag)
    out[t] = 2;
}

// No barrier keeps the second write from the first read, which goes unnoticed on a GPU.
__device__ int broadcast(int value) {
  __shared__ int common;
  if (number() == 0)
    common = value;
  __syncthreads();
  return common;
}

// Here the read comes after a branch of the whole block.
__device__ int broadcast_and_scale(int value, int factor) {
  __shared__ int common;
  if (number() == 0)
    common = value;
  __syncthreads();
  if (factor != 1) {
    if (number() == 0)
      common *= factor;
    __syncthreads();
  }
  return common;
}

__global__ void broadcast_twice(int *out, const int *in, int factor) {
  int t = number(), first = broadcast(in[t + 5]), second = broadcast(in[t + 9]);
  int third = broadcast_and_scale(in[t + 1], factor), fourth = broadcast_and_scale(in[t + 2], factor);
  out[t] = 1000 * first + 100 * second + 10 * third + fourth;
}

// The first thread waits for a write that comes after a branch of the whole block, with no barrier between.
__global__ void wait_across_branch(int *out, volatile int *flag, int taken) {
  int t = number();
  if (t == 0)
    while (*flag == 0) {
    }
  if (taken) {
    if (t == blockDim.x * blockDim.y - 1)
      *flag = 7;
    __syncthreads();
  }
  out[t] = *flag + t;
}

__global__ void butterfly(int *out, int distance) {
  __shared__ int upward[256], downward[256];
  int t = threadIdx.x;
  upward[t] = t, downward[t] = -t;
  __syncthreads();
  if (t % 3 == 0)
    upward[t ^ distance] += 1000 * t;
  if (t % 5 != 0)
    downward[255 - (t ^ distance)] = t;
  __syncthreads();
  // Some idle lanes' indices are below zero.
  out[t] = upward[t ^ 6] + 3 * downward[t] + (t >= distance ? upward[t - unsigned(distance)] : 0);
}

int after_butterfly(int t, int distance) {
  auto upward = [&](int at) { return at + ((at ^ distance) % 3 == 0 ? 1000 * (at ^ distance) : 0); };
  int writer = (255 - t) ^ distance;
  return upward(t ^ 6) + 3 * (writer % 5 != 0 ? writer : -t) + (t >= distance ? upward(t - distance) : 0);
}

__global__ void ends(int *out, const int *in, int shift, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, at = i - shift;
  out[i] = at >= 0 && at < n ? in[at] + in[n - 1 - at] * 2 + (at < n / 3 ? in[3 * at] : 0) : -1;
}

// Reads all of a page whose neighbours cannot be touched.
void check_page_ends(int *out) {
  const int page = sysconf(_SC_PAGESIZE), n = page / sizeof(int);
  char *pages = static_cast<char *>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  WANT(mprotect(pages + page, page, PROT_READ | PROT_WRITE) == 0);
  int *in = reinterpret_cast<int *>(pages + page);
  std::iota(in, in + n, 0);
  HIP(hipHostRegister(in, page, hipHostRegisterMapped));
  // Only a CPU's kernels can use that memory.
  if (hipHostGetDevicePointer(reinterpret_cast<void **>(&in), in, 0) != hipSuccess) {
    WANT(hipGetLastError() != hipSuccess);
    in = poisoned<int>(n);
    HIP(hipMemcpy(in, pages + page, page, hipMemcpyHostToDevice));
  }
  for (int shift : {0, 1, 17, 31}) {
    ends<<<n / 64 + 1, 64>>>(out, in, shift, n);
    want_each(out, n + 64, [&](int i) {
      int at = i - shift;
      return at >= 0 && at < n ? at + (n - 1 - at) * 2 + (at < n / 3 ? 3 * at : 0) : -1;
    });
  }
}

int main() {
  const std::string device = std::getenv("ROSEHIP_TEST_DEVICE") ?: "";
  int *out = poisoned<int>(1 << 15), *numbers = poisoned<int>(256), *flag = poisoned<int>(1);
  std::vector<int> host(256);
  std::iota(host.begin(), host.end(), 0);
  HIP(hipMemcpy(numbers, host.data(), 256 * sizeof(int), hipMemcpyHostToDevice));

  for (dim3 block : {dim3(192), dim3(13, 7)}) {
    int threads = block.x * block.y;
    for (int rounds : {0, 1, 2, 8}) {
      rotate<<<1, block>>>(out, numbers, rounds);
      want_each(out, threads, [&](int t) { return rotated(t, rounds); });
      count_down<<<1, block>>>(out, numbers + rounds);
      want_each(out, threads, [&](int t) { return t * rounds * (rounds + 1) / 2; });
    }
    // Only the block form makes that allowance.
    if (device == "pocl" || device == "intel-cpu") {
      broadcast_twice<<<1, block>>>(out, numbers, 3);
      want_each(out, threads, [](int) { return 5936; });
    }
    HIP(hipMemset(flag, 0, sizeof(int)));
    wait_across_branch<<<1, block>>>(out, flag, 1);
    want_each(out, threads, [](int t) { return 7 + t; });
  }
  for (int distance : {0, 1, 2, 4, 8, 13, 16, 32, 59, 64, 201}) {
    butterfly<<<1, 256>>>(out, distance);
    want_each(out, 256, [&](int t) { return after_butterfly(t, distance); });
  }
  for (int deep : {0, 1}) {
    choose_flag<<<1, 64>>>(out, numbers, 21, deep);
    want_each(out, 64, [&](int t) { return t < (deep ? 58 : 21) ? 2 : 0; });
  }
  check_page_ends(out);
}
