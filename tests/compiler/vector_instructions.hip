// What the block form does with a CPU's own instructions: masks, gathers, segments, permutes, dots and conversions.
// Each case is one thread's function, which the host runs too.
// BUILD: optimised
// BUILD: widest_pocl -DWIDEST
// DEVICE: pocl
// BUILD: widest_intel -DWIDEST
// DEVICE: intel-cpu
#include "../cases/check.h"
#include <algorithm>
#include <climits>
#include <random>

#define THREAD __host__ __device__ void operator()(T *out, const T *in, int t) const

// The last gang is ragged.
constexpr int BLOCK = 64, THREADS = 4 * BLOCK - 5, CELLS = 8192;

template <class T, class Case> __global__ void each_thread(T *out, const T *in, Case run) {
  int t = blockIdx.x * BLOCK + threadIdx.x;
  if (t < THREADS)
    run(out, in, t);
}

template <class T> std::vector<T> noise() {
  std::mt19937 engine;
  std::vector<T> all(CELLS);
  for (T &cell : all)
    cell = T(int(engine()));
  return all;
}

// What is not written must stay as it was.
template <template <class> class Case, class T> void agrees(Case<T> run) {
  std::vector<T> input = noise<T>();
  T *in = poisoned<T>(CELLS), *out = poisoned<T>(CELLS);
  std::vector<T> expected = fetch(out, CELLS);
  HIP(hipMemcpy(in, input.data(), CELLS * sizeof(T), hipMemcpyHostToDevice));
  each_thread<<<4, BLOCK>>>(out, in, run);
  for (int t = 0; t < THREADS; t++)
    run(expected.data(), input.data(), t);
  std::puts(__PRETTY_FUNCTION__);
  WANT(std::memcmp(fetch(out, CELLS).data(), expected.data(), CELLS * sizeof(T)) == 0);
}

// Some lanes write `words` of every `step`.
template <int words, int step> struct Structs {
  template <class T> struct Case {
    THREAD {
      T own[words];
      for (int word = 0; word < words; word++)
        own[word] = in[t * words + word];
      if (own[0] > 0 || t < BLOCK)
        for (int word = 0; word < words; word++)
          out[t * step + word] = own[words - 1 - word];
    }
  };
};

// The same is done to each word, so rows need no transposition. Some variants spoil that for one of the stores.
template <int words, int variant> struct Elementwise {
  template <class T> struct Case {
    int least;
    THREAD {
      if (variant == 1 && in[t + 4096] < least)
        return;
      T left[words], right[words];
      for (int word = 0; word < words; word++)
        left[word] = in[t * words + word], right[word] = in[2048 + t * words + word];
      if (variant == 2 && in[t + 4096] < least)
        return;
      for (int word = 0; word < words; word++)
        out[t * words + word] = left[word] > least ? left[word] / 2 + right[word] / 4 : T(float(right[word]) / 8);
      for (int word = 0; word < words; word++)
        out[4096 + t * words + word] = variant == 3   ? right[(word + 1) % words]
                                       : variant == 4 ? right[word] / 2 + T(t % 16)
                                                      : right[word] / 2;
      if (variant == 5)
        out[3000 + t] = left[0];
    }
  };
};

// Each choice keeps an index's stride in some gangs, and not in others. `edge` makes a comparison's operand wrap.
template <class T> struct Borders {
  int size;
  unsigned edge;
  THREAD {
    int low = t - 37, high = t + 5;
    int indices[] = {std::min(std::max(low, 0), size),      low < 0 ? low + size : low,
                     high >= size ? 4 * size - high : high, t == size ? 0 : t + 1,
                     int(t + edge) < int(edge + 9) ? t : 3, t + edge >= edge ? t : 3};
    for (int at = 0; at < 6; at++)
      out[at * 256 + t] = in[indices[at]];
    if (t > 0 && t != size && t < 2 * size + 2)
      out[2048 + (t < size ? t : t + 1)] = in[t];
  }
};

// An index is split by a short row's length, and put together again. A pitch other than that breaks its stride.
template <class T> struct Quotients {
  int width, pitch;
  THREAD {
    int x = t % width, y = t / width;
    T sum = in[y / 9];
    for (int near = -1; near < 2; near++)
      if (x + near >= 0 && x + near < width)
        sum ^= in[(y + 1) * pitch + x + near];
    out[y * pitch + x] = sum;
  }
};

// LLVM moves three elements as one odd integer.
template <class T> struct Triples {
  THREAD {
    using Triple = HIP_vector_type<T, 3>;
    Triple own = ((const Triple *)in)[t];
    ((Triple *)out)[t] = Triple(own.z, own.x, own.y);
  }
};

// Pointers are loaded by a pattern, and as a row.
template <class T> struct Pointers {
  THREAD {
    char *const *table = (char *const *)in;
    char **to = (char **)out + 2 * t;
    char *first = table[2 * t], *second = table[2 * t + 1], *shared = table[t / 16 * 64 + t % 16];
    if (in[t] > 0)
      to[0] = second + 1, to[1] = in[t] % 2 ? first + 2 : shared + 3;
  }
};

// Each field is written before the next is read, from `distance` words away.
template <class T> struct Fields {
  int distance;
  THREAD {
    T *to = out + 8 * t + 2;
    const T *from = distance < 8 ? to + distance : in + 3 * t;
    for (int word = 0; word < 3; word++)
      to[word] = 3 * from[word] + t + word;
  }
};

// A gang reads one row of a table, or several.
template <class T> struct LookedUp {
  int width;
  THREAD { out[t] = in[(in[t / width] & 63) * width + t % width]; }
};

// The lanes lie in a short window for some steps.
template <class T> struct Windows {
  int step, half;
  THREAD {
    out[t] = in[t * step + 1000];
    out[256 + t] = in[t / half * 2 * half + t % half + 900];
    out[512 + t] = in[long(t) * step / 8 + 1000];
  }
};

template <class T> struct Masked {
  THREAD {
    if (in[t] > 0)
      out[t + 1] = in[t + 1001];
  }
};

// An index is a byte, or is negative, or is unsigned with its top bit set, or is scaled by more than a gather can.
template <class T> struct Gathered {
  unsigned high;
  THREAD {
    out[768 + t] = in[reinterpret_cast<const unsigned char *>(in)[t]];
    int place = int(in[t]) & 255;
    if (place % 3 == 0)
      return;
    const T *middle = in + 4096;
    auto far_below = reinterpret_cast<const T *>(reinterpret_cast<uintptr_t>(in) - sizeof(T) * size_t(high));
    out[t * 37 % 256] = middle[-place];
    out[256 + t * 101 % 256] = far_below[high + place];
    out[512 + t] = reinterpret_cast<const T(*)[3]>(in)[place][1];
  }
};

// There are too many accesses to unroll. Lanes store to the same cells, and from `idle` on some make no access.
template <class T> struct Crowded {
  int idle;
  THREAD {
    if (t % 32 >= idle && t % 3)
      return;
#pragma unroll
    for (int step = 0; step < 40; step++)
      out[step * 128 + t / 32 * 16 + (int(in[t]) >> step % 4 & 15)] = in[(t * t + step * 77) % 1024 * 5L];
  }
};

// With a skew, the segments are not where they are guessed to be.
template <class T> struct Tiles {
  int pitch, skew;
  THREAD {
    unsigned own = t + skew;
    out[own / 4 * pitch + own % 4] = in[own / 8 * pitch + own % 8];
    out[2048 + own / 16 * pitch + own % 16] = in[own / 8 * pitch];
    using Four = HIP_vector_type<T, 4>;
    *reinterpret_cast<Four *>(&out[4096 + own / 2 * pitch + own % 2 * 4]) =
        *reinterpret_cast<const Four *>(&in[own / 4 * pitch + own % 4 * 4]);
  }
};

// Next to the greatest multiples, a rounded reciprocal would be one out.
template <class T> struct Divided {
  T by;
  THREAD {
    T multiple = (t % 2 ? in[t] : std::numeric_limits<T>::max() - t) / by * by, short_of = multiple - (multiple > 0);
    T results[] = {T(multiple / by), T(short_of / by), T(short_of % by), T(in[t] / by), T(in[t] % by)};
    for (int at = 0; at < 5; at++)
      out[at * 256 + t] = results[at];
  }
};

template <long... by> struct DividedByConstants {
  template <class T> struct Case {
    int shift;
    THREAD {
      using Limits = std::numeric_limits<T>;
      T own = (t % 3 == 0 ? in[t] : t % 3 == 1 ? Limits::max() - t / 3 : Limits::min() + t / 3) >> shift;
      T *to = out + t;
      ((to[0] = own / T(by), to[256] = own % T(by), to += 512), ...);
    }
  };
};

template <class T> struct Products {
  T shared;
  THREAD {
    unsigned long own = t % 5 ? in[t] : ~0u - t, by_lane = own * in[t + 256], by_constant = own * 0xd2511f53;
    T results[] = {T(by_lane >> 32),
                   T(by_lane),
                   T(by_constant >> 32),
                   T(by_constant),
                   T(own * shared >> 32),
                   T(own * 0x1d2511f53 >> 32),
                   T((shared + t) * 0xcd9e8d57UL >> 32)};
    for (int at = 0; at < 7; at++)
      out[at * 256 + t] = results[at];
  }
};

__host__ __device__ void dots(int *out, unsigned left, unsigned right, int t) {
#ifdef __HIP_DEVICE_COMPILE__
  out[t] = __builtin_amdgcn_sdot4(left, right, t, false);
  out[256 + t] = __builtin_amdgcn_udot4(left, right, t, false);
#else
  out[t] = out[256 + t] = t;
  for (int at = 0; at < 32; at += 8) {
    out[t] += int8_t(left >> at) * int8_t(right >> at);
    out[256 + t] += uint8_t(left >> at) * uint8_t(right >> at);
  }
#endif
}

// Bytes that are known to be below 128 have an instruction of their own.
template <class T> struct Bytes {
  THREAD {
    const unsigned extremes[] = {0x80808080, ~0u, 0x7f7f7f7f};
    unsigned left = t % 2 ? in[t] : extremes[t % 3], right = t % 4 ? in[t + 256] : extremes[t / 12 % 3];
    dots(out, left, right, t);
    dots(out + 512, left & 0x7f7f7f7f, right, t);
    dots(out + 1024, left, (right & 0x0f0f0f0f) | (left & 0x70707070), t);
    dots(out + 1536, (left & 0x0f0f0f0f) | (right & 0xf0), right, t);
  }
};

template <class T> struct Bits {
  THREAD {
    T word = t % 8 ? T(in[t] >> t % 32) : 0;
    out[t] = __builtin_popcountg(word) | __builtin_clzg(word, int(8 * sizeof word)) << 8 |
             __builtin_ctzg(word, int(8 * sizeof word)) << 16;
  }
};

template <class T> struct Rounded {
  T shared;
  THREAD {
    T x = t % 2 ? T(t - 128) / 4 : in[t] / T(1 << t % 31) / 1024;
    T results[] = {std::floor(x),         std::ceil(x),
                   std::trunc(x),         std::rint(x),
                   T(_Float16(float(x))), x * T(_Float16(float(shared))),
                   std::round(x),         std::round(T(t - 128) / 2 * (1 - std::numeric_limits<T>::epsilon() / 2))};
    for (int at = 0; at < 8; at++)
      out[at * 256 + t] = results[at];
  }
};

__global__ void shuffled(int *out, int factor) {
  int t = threadIdx.x;
  out[t] = __shfl(t * t, t * factor + t / 3);
}

int main() {
#ifdef WIDEST
  // These may hold the drivers to AVX2.
  for (const char *name : {"CL_CONFIG_CPU_TARGET_ARCH", "POCL_KERNELLIB_NAME", "POCL_LLVM_CPU_NAME"})
    unsetenv(name);
#endif
  agrees(Masked<signed char>{});
  agrees(Masked<short>{});
  agrees(Masked<double>{});
  for (unsigned edge : {0u, INT_MAX - 70u, UINT_MAX - 70u}) {
    agrees(Borders<int>{100, edge});
    agrees(Borders<signed char>{128, edge});
  }
  for (int width : {1, 7, 28, 100})
    for (int pitch : {width, width + 1})
      agrees(Quotients<int>{width, pitch});
  agrees(Structs<4, 4>::Case<double>{});
  agrees(Structs<12, 12>::Case<int>{});
  agrees(Structs<2, 2>::Case<double>{});
  agrees(Structs<3, 4>::Case<signed char>{});
  agrees(Structs<4, 13>::Case<short>{});
  agrees(Structs<4, 8>::Case<signed char>{});
  agrees(Structs<6, 6>::Case<short>{});
  agrees(Elementwise<4, 0>::Case<float>{0});
  agrees(Elementwise<8, 0>::Case<short>{0});
  agrees(Elementwise<3, 0>::Case<signed char>{0});
  for (int least : {0, INT_MIN}) {
    agrees(Elementwise<2, 1>::Case<long>{least});
    agrees(Elementwise<3, 2>::Case<int>{least});
  }
  agrees(Elementwise<4, 3>::Case<int>{0});
  agrees(Elementwise<2, 4>::Case<int>{0});
  agrees(Elementwise<2, 5>::Case<int>{0});
  agrees(Triples<unsigned char>{});
  agrees(Triples<short>{});
  agrees(Pointers<long>{});
  agrees(Structs<5, 5>::Case<int>{});
  agrees(Structs<6, 6>::Case<int>{});
  agrees(Structs<7, 7>::Case<float>{});
  agrees(Structs<5, 5>::Case<long>{});
  for (int distance : {8, 0, 1, -1, -2})
    agrees(Fields<unsigned>{distance});
  for (int width : {64, 40, 3})
    agrees(LookedUp<int>{width});
  for (int step : {0, 2, 3, 4, 5, 17, -1}) {
    agrees(Windows<signed char>{step, step + 2});
    agrees(Windows<short>{step, step + 2});
    agrees(Windows<float>{step, step + 2});
    agrees(Windows<double>{step, step + 2});
  }
  agrees(Gathered<int>{0x8000'0000});
  agrees(Gathered<long>{0xffff'ff00});
  agrees(Gathered<float>{0x8000'0000});
  agrees(Gathered<double>{0xffff'ff00});
  for (int idle : {0, 8, 19, 32}) {
    agrees(Crowded<signed char>{idle});
    agrees(Crowded<int>{idle});
    agrees(Crowded<double>{idle});
  }
  for (int skew : {0, 1})
    agrees(Tiles<float>{24, skew});
  for (int by : {1, -1, 3, -7, 49, 641, 1 << 20, INT_MAX, INT_MIN})
    agrees(Divided<int>{by});
  for (unsigned by : {1u, 3u, 49u, 65537u, 1u << 31, UINT_MAX})
    agrees(Divided<unsigned>{by});
  using Divisors = DividedByConstants<3, 7, 10, 255, 641, 2, 1024, -3, -8, INT_MAX, INT_MIN, INT_MIN + 1>;
  agrees(Divisors::Case<int>{0});
  agrees(Divisors::Case<unsigned>{0});
  for (int shift : {0, 33}) {
    agrees(Divisors::Case<long>{shift});
    agrees(Divisors::Case<unsigned long>{shift});
  }
  agrees(Products<unsigned>{UINT_MAX - 40});
  agrees(Bytes<int>{});
  agrees(Bits<unsigned>{});
  agrees(Rounded<float>{1.0007f});

  int *out = poisoned<int>(BLOCK);
  shuffled<<<1, BLOCK>>>(out, 11);
  want_each(out, BLOCK, [](int t) {
    int source = t / 32 * 32 + (t * 11 + t / 3) % 32;
    return source * source;
  });
}
