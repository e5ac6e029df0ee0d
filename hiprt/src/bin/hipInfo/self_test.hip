// The checks behind `hipInfo --self-test`. With no arguments it lists its items, and with DEVICE ITEM it runs one.
// A wrong result does not end an item, so every call is made even on a driver that computes nothing.
#include <hip/hip_runtime.h>
#include <atomic>
#include <chrono>
#include <numeric>
#include <string>
#include <unistd.h>
#include <vector>

enum Outcome { PASSED = 0, WRONG_RESULT = 10, CALL_FAILED = 11, NOT_OFFERED = 12 };

static Outcome outcome = PASSED;
static hipDeviceProp_t device;

static void call(hipError_t result, const char *text) {
  if (result != hipSuccess) {
    fprintf(stderr, "%s gave %s\n", text, hipGetErrorName(result));
    exit(CALL_FAILED);
  }
}
#define HIP(expression) call(expression, #expression)

static void want(bool holds, const std::string &otherwise) {
  if (!holds) {
    fprintf(stderr, "%s\n", otherwise.c_str());
    outcome = WRONG_RESULT;
  }
}

static void needs(bool isOffered) {
  if (!isOffered)
    exit(NOT_OFFERED);
}

template <class T> static T *allocate(size_t count, int byte = 0xA5) {
  T *memory;
  HIP(hipMalloc(&memory, count * sizeof(T)));
  HIP(hipMemset(memory, byte, count * sizeof(T)));
  return memory;
}

template <class T, class F> static void wantOnHost(const std::string &what, const T *got, int count, F expected) {
  for (int i = 0; i < count; i++)
    if (got[i] != T(expected(i)))
      return want(false, what + ": element " + std::to_string(i) + " is " + std::to_string(got[i]) + ", not " +
                             std::to_string(T(expected(i))));
}

template <class T, class F> static void wantOnDevice(const std::string &what, const T *memory, int count, F expected) {
  HIP(hipGetLastError());
  std::vector<T> got(count);
  HIP(hipMemcpy(got.data(), memory, count * sizeof(T), hipMemcpyDeviceToHost));
  wantOnHost(what, got.data(), count, expected);
}

// Each launch leaves a trace of those before it.
__global__ void step(int *values, int count, int digit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    values[i] = values[i] * 10 + (i + digit) % 10;
}

static void launchStep(int *values, int count, int digit, hipStream_t stream = nullptr) {
  step<<<(count + 127) / 128, 128, 0, stream>>>(values, count, digit);
  HIP(hipGetLastError());
}

// What steps 1 to `last` leave in a zero.
static auto afterSteps(int last) {
  return [last](int i) {
    int value = 0;
    for (int digit = 1; digit <= last; digit++)
      value = value * 10 + (i + digit) % 10;
    return value;
  };
}

static void launches() {
  const int count = 1000003;
  int *values = allocate<int>(count, 0);
  for (int digit = 1; digit <= 8; digit++)
    launchStep(values, count, digit);
  wantOnDevice("launches in order", values, count, afterSteps(8));
  HIP(hipFree(values));
}

struct Links {
  int **target;
  int padding[500];
};

__device__ int variable = 5;
__global__ void follow(Links links) { **links.target = variable++ + links.padding[499]; }

static void pointers() {
  int *value = allocate<int>(1), seen = 0;
  Links links = {allocate<int *>(1)};
  links.padding[499] = 70;
  HIP(hipMemcpy(links.target, &value, sizeof value, hipMemcpyHostToDevice));
  follow<<<1, 1>>>(links);
  wantOnDevice("a pointer in memory", value, 1, [](int) { return 75; });
  HIP(hipMemcpyFromSymbol(&seen, variable, sizeof seen));
  want(seen == 6, "a device variable is " + std::to_string(seen) + ", not 6");
}

static void shareWithHost(int *values, int count) {
  for (int i = 0; i < count; i++)
    values[i] = afterSteps(1)(i);
  for (int digit : {2, 3}) {
    launchStep(values, count, digit);
    HIP(hipDeviceSynchronize());
    wantOnHost("the host's view", values, count, afterSteps(digit));
  }
}

static void pinnedMemory() {
  needs(device.canMapHostMemory);
  int *values;
  HIP(hipHostMalloc(&values, 100000 * sizeof(int)));
  shareWithHost(values, 100000);
  HIP(hipHostFree(values));
}

static void managedMemory() {
  needs(device.managedMemory);
  int *values;
  HIP(hipMallocManaged(&values, 100000 * sizeof(int)));
  shareWithHost(values, 100000);
  HIP(hipFree(values));
}

// Only a card with its own memory is asked, since any other would take this much from the system.
static void largeAllocation() {
  const size_t far = (size_t(1) << 30) + 1024;
  needs(!device.integrated && device.totalGlobalMem > 6 * far);
  int *values = allocate<int>(far + 1024, 0);
  launchStep(values + far, 1024, 1);
  wantOnDevice("beyond 4 GiB", values + far, 1024, afterSteps(1));
  wantOnDevice("below 4 GiB", values, 4096, afterSteps(0));
}

static void copies() {
  using Byte = unsigned char;
  const int size = 3 << 20, width = 37, height = 19, pitch = 64;
  std::vector<Byte> host(size);
  for (int i = 0; i < size; i++)
    host[i] = i % 251;
  Byte *first = allocate<Byte>(size), *second = allocate<Byte>(size);
  HIP(hipMemcpy(first, host.data(), size, hipMemcpyHostToDevice));
  HIP(hipMemcpyAsync(second + 3, first + 1, size - 5, hipMemcpyDeviceToDevice));
  wantOnDevice("unaligned", second, size, [&](int i) { return i < 3 || i >= size - 2 ? 0xA5 : host[i - 2]; });

  auto rows = [&](int i) { return i % pitch < width ? host[i / pitch * 100 + i % pitch] : 0; };
  for (Byte *source : {first, host.data()}) {
    HIP(hipMemset(second, 0, pitch * height));
    HIP(hipMemcpy2D(second, pitch, source, 100, width, height, hipMemcpyDefault));
    wantOnDevice(source == first ? "rows on the device" : "rows from the host", second, pitch * height, rows);
  }
  std::vector<Byte> dense(width * height);
  HIP(hipMemcpy2D(dense.data(), width, second, pitch, width, height, hipMemcpyDeviceToHost));
  wantOnHost("rows to the host", dense.data(), width * height,
             [&](int i) { return host[i / width * 100 + i % width]; });
}

static void fills() {
  auto *bytes = allocate<unsigned char>(4096, 0);
  HIP(hipMemset(bytes + 1, 7, 1001));
  HIP(hipMemsetD16(bytes + 1002, 0x0201, 499));
  HIP(hipMemsetD32(bytes + 2000, 0x06050403, 261));
  HIP(hipMemset2D(bytes + 3072, 64, 9, 5, 16));
  wantOnDevice("fills", bytes, 4096, [](int i) {
    return i < 1 ? 0 : i < 1002 ? 7 : i < 2000 ? 1 + i % 2 : i < 3044 ? 3 + i % 4 : i >= 3072 && i % 64 < 5 ? 9 : 0;
  });
}

static hipStream_t newStream(int priority = 0) {
  hipStream_t stream;
  HIP(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, priority));
  return stream;
}

static void events() {
  const int count = 1 << 18;
  int *values = allocate<int>(count, 0);
  HIP(hipDeviceSynchronize());
  hipStream_t streams[] = {newStream(-1), newStream(0), newStream(1)};
  hipEvent_t start, stop;
  HIP(hipEventCreate(&start));
  HIP(hipEventCreate(&stop));
  for (int digit = 1; digit <= 6; digit++) {
    HIP(hipStreamWaitEvent(streams[digit % 3], stop));
    launchStep(values, count, digit, streams[digit % 3]);
    HIP(hipEventRecord(stop, streams[digit % 3]));
  }
  HIP(hipEventSynchronize(stop));
  wantOnDevice("streams joined by events", values, count, afterSteps(6));

  auto before = std::chrono::steady_clock::now();
  HIP(hipEventRecord(start));
  HIP(hipEventSynchronize(start));
  usleep(100000);
  HIP(hipEventRecord(stop));
  HIP(hipEventSynchronize(stop));
  float most = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - before).count(), passed;
  HIP(hipEventElapsedTime(&passed, start, stop));
  want(passed > 98 && passed < most * 1.02f, "a pause of 100 ms was timed as " + std::to_string(passed));
  for (hipStream_t stream : streams)
    HIP(hipStreamDestroy(stream));
}

// One stream must run while a callback holds another back.
static void callbacks() {
  int *values = allocate<int>(1000, 0);
  HIP(hipDeviceSynchronize());
  hipStream_t held = newStream(), other = newStream();
  static std::atomic<bool> isReleased;
  auto hold = [](void *) {
    while (!isReleased)
      usleep(1000);
  };
  HIP(hipLaunchHostFunc(held, hold, nullptr));
  launchStep(values, 1000, 2, held);
  launchStep(values, 1000, 1, other);
  HIP(hipStreamSynchronize(other));
  isReleased = true;
  HIP(hipStreamSynchronize(held));
  wantOnDevice("work behind a callback", values, 1000, afterSteps(2));
}

__global__ void sumBlocks(int *sums) {
  extern __shared__ int partial[];
  int own = threadIdx.y * blockDim.x + threadIdx.x;
  partial[own] = own + blockIdx.x;
  for (int half = blockDim.x * blockDim.y / 2; half > 0; half /= 2) {
    __syncthreads();
    if (own < half)
      partial[own] += partial[own + half];
  }
  if (own == 0)
    sums[blockIdx.x] = partial[0];
}

static void wantSums(dim3 block, size_t sharedBytes) {
  int threads = block.x * block.y, *sums = allocate<int>(50);
  sumBlocks<<<50, block, sharedBytes>>>(sums);
  wantOnDevice("sums of " + std::to_string(threads) + " threads with " + std::to_string(sharedBytes) + " shared bytes",
               sums, 50, [=](int i) { return threads * (threads - 1) / 2 + threads * i; });
}

__global__ void reverseSome(int *out, int active) {
  __shared__ int tile[128];
  if (threadIdx.x >= active)
    return;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[active - 1 - threadIdx.x];
}

static void barriers() {
  wantSums(256, 1024);
  int *out = allocate<int>(128, 0);
  reverseSome<<<1, 128>>>(out, 75);
  wantOnDevice("a barrier after a return", out, 128, [](int i) { return i < 75 ? 74 - i : 0; });
}

static void largeBlocks() {
  wantSums(1024, 4096);
  wantSums(dim3(16, 64), 4096);
  wantSums(1024, device.sharedMemPerBlock);
}

__global__ void sumWarps(unsigned *out) {
  unsigned sum = threadIdx.x;
  for (int distance = 16; distance > 0; distance /= 2)
    sum += __shfl_xor(sum, distance);
  out[threadIdx.x] = sum;
}

__global__ void partWarps(unsigned *out) {
  unsigned value = threadIdx.x;
  for (int round = 0; round < threadIdx.x / 32; round++)
    value = __shfl(value, (threadIdx.x + 1) % 32);
  if (threadIdx.x % 4 == 1)
    value = __ballot(threadIdx.x % 8 == 1);
  out[threadIdx.x] = value;
}

static void warps() {
  auto *out = allocate<unsigned>(160);
  sumWarps<<<1, 160>>>(out);
  wantOnDevice("shuffles", out, 160, [](int i) { return 496 + i / 32 * 1024; });
  partWarps<<<1, 160>>>(out);
  wantOnDevice("warps that part", out, 160,
               [](int i) { return i % 4 == 1 ? 0x02020202 : i / 32 * 32 + (i + i / 32) % 32; });
}

template <class T> __global__ void count(T *totals, T amount) {
  __shared__ T own;
  if (threadIdx.x == 0)
    own = 0;
  __syncthreads();
  atomicAdd(&own, amount);
  atomicAdd(&totals[0], amount);
  atomicMax(&totals[1], (blockIdx.x * 200 + threadIdx.x + 1) * amount);
  __syncthreads();
  if (threadIdx.x == 0)
    atomicAdd(&totals[2], own);
}

template <class T> static void wantCounts(const char *what, T amount) {
  T *totals = allocate<T>(3, 0);
  count<<<40, 200>>>(totals, amount);
  wantOnDevice(what, totals, 3, [=](int) { return 8000 * amount; });
}

static void atomics() {
  wantCounts("int", 3);
  wantCounts("float", 0.5f);
}

static void wideAtomics() {
  needs(device.arch.hasGlobalInt64Atomics);
  wantCounts("64 bits", 0x100000003ull);
}

__global__ void speak(float value) { printf("%s %d %.2f\n", "thread", threadIdx.x, value); }

static void printing() {
  FILE *caught = tmpfile();
  if (!caught || dup2(fileno(caught), STDOUT_FILENO) < 0) {
    perror("cannot catch the output");
    exit(CALL_FAILED);
  }
  speak<<<1, 1>>>(1.25f);
  HIP(hipGetLastError());
  HIP(hipDeviceSynchronize());
  char text[64] = {};
  rewind(caught);
  want(fgets(text, sizeof text, caught) && !strcmp(text, "thread 0 1.25\n"), std::string("it printed: ") + text);
}

template <class T> __global__ void divide(T *out, T by) { out[threadIdx.x] = sqrt(T(threadIdx.x)) / by; }

template <class T> static void wantQuotients() {
  T *out = allocate<T>(256);
  divide<<<1, 256>>>(out, T(7));
  wantOnDevice("rounded roots and quotients", out, 256, [](int i) { return std::sqrt(T(i)) / 7; });
}

// The first block of each pair waits for the second. The limit on its patience keeps a failure from hanging the device.
__global__ void awaitFlags(volatile int *flags, int *seen) {
  if (blockIdx.x % 2)
    flags[blockIdx.x / 2] = 1;
  else
    for (int round = 0; round < 20'000'000 && !(seen[blockIdx.x / 2] = flags[blockIdx.x / 2]); round++) {
    }
}

static void volatileFlags() {
  needs(device.multiProcessorCount >= 2);
  int *seen = allocate<int>(1, 0);
  awaitFlags<<<2, 1>>>(allocate<int>(1, 0), seen);
  wantOnDevice("a flag that another block raised", seen, 1, [](int) { return 1; });
}

// Each block waits for the one before, as a scan's do.
__global__ void chain(unsigned *sums) {
  __shared__ unsigned before;
  if (threadIdx.x == 0) {
    unsigned seen = blockIdx.x == 0;
    while (!seen)
      seen = atomicAdd(sums + blockIdx.x - 1, 0);
    before = seen;
  }
  __syncthreads();
  if (threadIdx.x == blockDim.x - 1)
    atomicExch(sums + blockIdx.x, before + 1);
}

static void waits() {
  auto *sums = allocate<unsigned>(5000, 0);
  chain<<<5000, 96>>>(sums);
  wantOnDevice("a chain of blocks", sums, 5000, [](int i) { return i + 2; });
}

// Nothing but lockstep orders these accesses.
__global__ void runningSums(int *out) {
  __shared__ int cells[128];
  int own = threadIdx.x;
  cells[own] = 1;
  for (int distance = 1; distance < 32; distance *= 2)
    if (own % 32 >= distance)
      cells[own] += cells[own - distance];
  out[own] = cells[own ^ 1];
}

static void lockstep() {
  int *out = allocate<int>(128);
  runningSums<<<1, 128>>>(out);
  wantOnDevice("sums through shared memory", out, 128, [](int i) { return (i ^ 1) % 32 + 1; });
}

// Intel's compiler is reported to get these two wrong on the Arc A-series, in its issues 402 and 397.
__global__ void shuffleShorts(const unsigned short *in, unsigned *out, int active) {
  unsigned widened = in[threadIdx.x];
  if (threadIdx.x < active)
    out[threadIdx.x] = __shfl(widened, threadIdx.x ^ 3);
}

__global__ void addInWarps(unsigned long long *totals) {
  atomicAdd(totals + threadIdx.x / 32, 0x100000001ull * __shfl_xor(threadIdx.x, 1));
}

static void shortShuffles() {
  std::vector<unsigned short> numbers(64);
  for (int i = 0; i < 64; i++)
    numbers[i] = 0x8000 + 257 * i;
  auto *in = allocate<unsigned short>(64);
  auto *out = allocate<unsigned>(64, 0);
  HIP(hipMemcpy(in, numbers.data(), 128, hipMemcpyHostToDevice));
  shuffleShorts<<<1, 64>>>(in, out, 44);
  wantOnDevice("shuffles of 16 bits in a branch", out, 64, [&](int i) { return i < 44 ? numbers[i ^ 3] : 0; });
}

static void wideAtomicsInWarps() {
  needs(device.arch.hasGlobalInt64Atomics);
  auto *totals = allocate<unsigned long long>(4, 0);
  addInWarps<<<1, 128>>>(totals);
  wantOnDevice("64-bit sums of warps", totals, 4, [](int i) { return 0x100000001ull * (496 + 1024 * i); });
}

__global__ void sampleBetween(hipTextureObject_t texture, float *out) {
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x % 8 + 1.0f, threadIdx.x / 8 + 0.5f);
}

static void textures() {
  std::vector<float> texels(32);
  std::iota(texels.begin(), texels.end(), 0);
  float *out = allocate<float>(32);
  HIP(hipMemcpy(out, texels.data(), 128, hipMemcpyHostToDevice));
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  HIP(hipMallocArray(&resource.res.array.array, &format, 8, 4));
  HIP(hipMemcpy2DToArrayAsync(resource.res.array.array, 0, 0, out, 32, 32, 4, hipMemcpyDeviceToDevice));
  hipTextureDesc sampler{};
  sampler.filterMode = hipFilterModeLinear;
  hipTextureObject_t texture;
  HIP(hipCreateTextureObject(&texture, &resource, &sampler, nullptr));
  sampleBetween<<<1, 32>>>(texture, out);
  wantOnDevice("a linear filter", out, 32, [](int i) { return i % 8 < 7 ? i + 0.5f : i; });
}

int main(int argc, char **argv) {
  const std::pair<std::string, void (*)()> items[] = {
      {"launches", launches},
      // The process before has left the kernel's binary in the cache.
      {"cached kernels", launches},
      {"pointers", pointers},
      {"pinned memory", pinnedMemory},
      {"managed memory", managedMemory},
      {"over 4 GiB", largeAllocation},
      {"copies", copies},
      {"fills", fills},
      {"events", events},
      {"callbacks", callbacks},
      {"barriers", barriers},
      {"large blocks", largeBlocks},
      {"warps", warps},
      {"lockstep", lockstep},
      {"16-bit shuffles", shortShuffles},
      {"volatile flags", volatileFlags},
      {"waiting blocks", waits},
      {"atomics", atomics},
      {"64-bit atomics", wideAtomics},
      {"64-bit warp sums", wideAtomicsInWarps},
      {"textures", textures},
      {"printf", printing},
      {"float", wantQuotients<float>},
      {"double", wantQuotients<double>},
  };
  for (auto &[name, run] : items) {
    if (argc != 3) {
      puts(name.c_str());
    } else if (name == argv[2]) {
      HIP(hipSetDevice(atoi(argv[1])));
      HIP(hipGetDeviceProperties(&device, atoi(argv[1])));
      run();
      HIP(hipDeviceSynchronize());
      return outcome;
    }
  }
  return argc == 3 ? CALL_FAILED : PASSED;
}
