// What generated kernels build on, and the program that launches them.
#pragma once
#include <hip/hip_runtime.h>
#include <cassert>
#include <cstdio>
#include <type_traits>

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

#define NUMBER_THREADS_1D const u32 t = threadIdx.x, threads = blockDim.x, block = blockIdx.x, id = block * threads + t
#define NUMBER_THREADS_3D                                                                                              \
  const u32 t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z),                                   \
            threads = blockDim.x * blockDim.y * blockDim.z,                                                            \
            block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z), id = block * threads + t

extern __shared__ u64 dynamic_shared[];

template <class T> constexpr int bits = 8 * sizeof(T);
template <class T> __device__ T least(T a, T b) { return b < a ? b : a; }
template <class T> __device__ T most(T a, T b) { return b > a ? b : a; }
template <class T> __device__ T count_ones(T a) { return __builtin_popcountg(std::make_unsigned_t<T>(a)); }
template <class T> __device__ T leading_zeros(T a) { return __builtin_clzg(std::make_unsigned_t<T>(a), bits<T>); }
template <class T> __device__ T reverse_bits(T a) { return __builtin_bitreverse64(a) >> (64 - bits<T>); }
template <class T> __device__ T high_product(T a, T b) { return u64(a) * u64(b) >> bits<T>; }
__device__ inline u64 high_product(u64 a, u64 b) { return __umul64hi(a, b); }
__device__ inline i64 high_product(i64 a, i64 b) { return __mul64hi(a, b); }

template <class T> __device__ T root(T a) { return T(sqrtf(float(std::make_unsigned_t<T>(a)))); }
template <class T> __device__ T float_ratio(T a, T b) { return __builtin_bit_cast(u32, float(a) / float(T(b | 1))); }
template <class T> __device__ T double_product(T a, T b) {
  u64 product = __builtin_bit_cast(u64, double(a) * double(b));
  return product ^ product >> 32;
}

template <int COUNT, class T> __device__ void copy(T *to, const T *from) {
  struct Run {
    T elements[COUNT];
  };
  *reinterpret_cast<Run *>(to) = *reinterpret_cast<const Run *>(from);
}

template <class T> __device__ void draw_ticket(T *counter) {
  T drawn = atomicAdd(counter, T(1));
  atomicAdd(counter + 1, drawn * drawn);
}

// The ways to read a signal, as syntax.rs lists them.
enum Spelling { AddZero, OrZero, CompareExchange, Acquire, Relaxed, Volatile, Clobbered, Fenced };

template <Spelling HOW, bool MAILBOX, class T> __device__ void post(T *array, u32 index) {
  T *flag = array + index, value = T(index) * SIGNAL_FACTOR | 1;
  if (MAILBOX) {
    flag[1] = value;
    __threadfence();
  }
  if (HOW == Acquire || HOW == Relaxed)
    __atomic_store_n(flag, value, HOW == Acquire ? __ATOMIC_RELEASE : __ATOMIC_RELAXED);
  else if (HOW >= Volatile)
    *(volatile T *)flag = value;
  else
    atomicExch(flag, value);
}

template <Spelling HOW, bool MAILBOX, class T> __device__ T await(T *flag) {
  T seen;
  do {
    if (HOW == Clobbered)
      asm volatile("" ::: "memory");
    if (HOW == Fenced)
      __threadfence();
    seen = HOW == AddZero           ? atomicAdd(flag, T(0))
           : HOW == OrZero          ? atomicOr(flag, T(0))
           : HOW == CompareExchange ? atomicCAS(flag, T(0), T(0))
           : HOW == Acquire         ? __atomic_load_n(flag, __ATOMIC_ACQUIRE)
           : HOW == Relaxed         ? __atomic_load_n(flag, __ATOMIC_RELAXED)
           : HOW == Volatile        ? T(*(volatile T *)flag)
                                    : *flag;
  } while (!seen);
  if (!MAILBOX)
    return seen;
  __threadfence();
  return flag[1];
}

template <bool COMPARES, bool ENCLOSED, class T> __device__ void add_under_lock(T *lock, T value) {
  auto takes = [=] { return (COMPARES ? atomicCAS(lock, T(0), T(1)) : atomicExch(lock, T(1))) == 0; };
  auto section = [=] {
    __threadfence();
    lock[1] += value;
    __threadfence();
    atomicExch(lock, T(0));
  };
  if (ENCLOSED) {
    for (bool done = false; !done;)
      if ((done = takes()))
        section();
  } else {
    while (!takes()) {
    }
    section();
  }
}

#define HIP(call)                                                                                                      \
  if (hipError_t error = (call)) {                                                                                     \
    std::fprintf(stderr, "%s: %s\n", #call, hipGetErrorName(error));                                                   \
    return 1;                                                                                                          \
  }

// Reads a launch from each line of standard input, and answers on standard output with the status of the wait for
// it, in four bytes, and the contents of the output buffers. The generated file defines the constants.
inline int serve(const void *const *kernels) {
  static u8 initial[INPUT_BYTES], result[OUTPUT_BYTES];
  for (u32 offset = 0; offset < INPUT_BYTES; offset++) {
    u32 mixed = offset * 0x9e3779b1u;
    initial[offset] = offset >= ZEROS_START && offset < ZEROS_END ? 0 : (mixed ^ mixed >> 15) * 0x85ebca6bu >> 24;
  }
  u8 *input, *outputs[4];
  HIP(hipMalloc(&input, INPUT_BYTES));
  HIP(hipMemcpy(input, initial, INPUT_BYTES, hipMemcpyHostToDevice));
  for (u8 *&output : outputs)
    HIP(hipMalloc(&output, OUTPUT_BYTES));

  u32 kernel, shared_bytes, edge;
  dim3 grid, block;
  i32 n, small;
  i64 wide;
  bool never = false;
  while (std::scanf("%u %u %u %u %u %u %u %u %d %d %u %lld", &kernel, &grid.x, &grid.y, &grid.z, &block.x, &block.y,
                    &block.z, &shared_bytes, &n, &small, &edge, &wide) == 12) {
    u8 *in = input + INPUT_ORIGIN, *out[4];
    for (int i = 0; i < 4; i++) {
      HIP(hipMemcpy(outputs[i], initial, OUTPUT_BYTES, hipMemcpyHostToDevice));
      out[i] = outputs[i] + OUTPUT_ORIGIN;
    }
    void *arguments[] = {&in, &in, out, out + 1, out + 2, out + 3, &n, &small, &edge, &wide, &never};
    i32 refusal = hipLaunchKernel(kernels[kernel], grid, block, arguments, shared_bytes, nullptr);
    i32 status = hipDeviceSynchronize();
    HIP(refusal && refusal != status ? hipError_t(refusal) : hipSuccess);
    std::fwrite(&status, sizeof status, 1, stdout);
    for (u8 *output : outputs) {
      HIP(hipMemcpy(result, output, OUTPUT_BYTES, hipMemcpyDeviceToHost));
      std::fwrite(result, OUTPUT_BYTES, 1, stdout);
    }
    std::fflush(stdout);
  }
  return 0;
}
